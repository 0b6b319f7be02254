// @ts-check
// Prints the members of this Node's globals, modules and classes as rows for
// code.FromTable, with keys in lower case.

/** @type {Set<string>} */
const rows = new Set()

/** @param {string} owner @param {unknown} value */
function describe(owner, value) {
  const key = owner.toLowerCase()
  rows.add(`/\t${key}\tclass`)
  for (; Object(value) === value; value = Object.getPrototypeOf(value)) {
    for (const name of Object.getOwnPropertyNames(value)) {
      if (/^[\w$]+$/.test(name)) rows.add(`/${key}/\t${name.toLowerCase()}\tfield\t0\t${name}`)
    }
  }
}

/** @param {string} owner @param {any} value */
function describeWithMembers(owner, value) {
  describe(owner, value)
  for (const name of Object.getOwnPropertyNames(value).filter((name) => /^[A-Za-z]\w*$/.test(name))) {
    try {
      const member = value[name]
      if (Object(member) !== member || member === globalThis) continue
      describe(typeof member === 'function' ? `${name}Constructor` : name, member)
      describe(name, member.prototype)
    } catch {
      // Some getters throw unless an option is set.
    }
  }
}

// The -e option makes a global of each module, which a file does not see.
const modules = require('module').builtinModules
const globals = Object.getOwnPropertyNames(globalThis).filter((name) => !modules.includes(name))
const visible = Object.create(null)
for (const name of [...globals, 'console', 'process']) {
  Object.defineProperty(visible, name, { configurable: true, get: () => Reflect.get(globalThis, name) })
}
describeWithMembers('globalThis', visible)
for (const name of modules.filter((name) => !name.startsWith('_'))) {
  try {
    describeWithMembers(name.replace('node:', ''), require(name))
  } catch {
    // This build lacks the module.
  }
}
console.log([...rows].join('\n'))
