// @ts-check
// Keeps the preload in the processes that this one starts.
'use strict'
const children = /** @type {Record<string, any>} */ (require('node:child_process'))
const { INSIDE, script } = require('./job.cjs')

const preload = `--require ${JSON.stringify(script('preload.cjs'))}`

function keepPreload() {
  for (const name of ['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork']) {
    const apply = (/** @type {Function} */ start, /** @type {unknown} */ self, /** @type {any[]} */ args) =>
      Reflect.apply(start, self, process.env[INSIDE] ? forTest(name, args) : args.map(forScript))
    children[name] = new Proxy(children[name], { apply })
  }
}

/** A script such as `NODE_OPTIONS=--experimental-vm-modules jest` would replace the preload. @param {unknown} arg @returns {unknown} */
function forScript(arg) {
  if (Array.isArray(arg)) return arg.map(forScript)
  if (typeof arg !== 'string' || arg.includes('preload.cjs') || process.platform === 'win32') return withOptions(arg)
  return arg.replace(/(^|[\s;&(])NODE_OPTIONS=/g, (start) => `${start}'${preload.replaceAll("'", `'\\''`)} '`)
}

/** A test may start Node with an environment of its own. @param {string} name @param {any[]} args */
function forTest(name, args) {
  const startsNode = name === 'fork' || /(^|[\\/\s"])(node|tsx|ts-node|npx)(\.exe)?($|[\s"])|\.[cm]?js$/.test(String(args[0]))
  return startsNode ? args.map(withOptions) : args
}

/** @param {any} arg */
function withOptions(arg) {
  if (!arg?.env || arg.env.NODE_OPTIONS?.includes('preload.cjs')) return arg
  const inside = process.env[INSIDE] ? { [INSIDE]: 'test' } : {}
  return { ...arg, env: { ...arg.env, ...inside, NODE_OPTIONS: `${preload} ${arg.env.NODE_OPTIONS ?? ''}` } }
}

module.exports = { keepPreload }
