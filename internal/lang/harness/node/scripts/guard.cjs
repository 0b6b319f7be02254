// @ts-check
// A copy's packages are links to the user's. This refuses writes that would follow one.
'use strict'
const fs = /** @type {Record<string, any>} */ (require('node:fs'))
const path = require('node:path')
const { fileURLToPath } = require('node:url')
const { job, record, real, within } = require('./job.cjs')

const { existsSync } = fs

/** For each function, the arguments that it changes. @type {Record<string, number[]>} */
const writers = {
  writeFile: [0], appendFile: [0], open: [0], truncate: [0], chmod: [0], mkdir: [0], mkdtemp: [0], copyFile: [1], cp: [1],
  rm: [0], rmdir: [0], unlink: [0], rename: [0, 1], symlink: [1], link: [1],
}

function protectOrigin() {
  for (const name of Object.keys(writers)) {
    guard(fs, name + 'Sync', name, (error) => { throw error })
    guard(fs, name, name, (error, args) => process.nextTick(args.at(-1), error))
    guard(fs.promises, name, name, (error) => Promise.reject(error))
  }
}

/** @param {Record<string, any>} owner @param {string} key @param {string} name @param {(error: Error, args: any[]) => unknown} refuse */
function guard(owner, key, name, refuse) {
  if (!owner[key]) return
  owner[key] = new Proxy(owner[key], {
    apply(write, self, args) {
      const file = opensToRead(name, args[1]) ? undefined : writers[name].map((i) => reached(name, args[i])).find(isUsers)
      if (!file || (name === 'mkdir' && existsSync(file))) return Reflect.apply(write, self, args)
      record({ kind: 'refused', file })
      return refuse(Object.assign(new Error(`EROFS: a run in a copy may not write to ${file}`), { code: 'EROFS' }), args)
    },
  })
}

/** @param {string} name @param {unknown} flags */
function opensToRead(name, flags) {
  if (name !== 'open') return false
  return typeof flags === 'number' ? !(flags & (fs.constants.O_WRONLY | fs.constants.O_RDWR)) : !/^[wa]|^rs?\+/.test(String(flags))
}

/** Returns the file that a call would change. @param {string} name @param {unknown} target */
function reached(name, target) {
  if (typeof target !== 'string' && !(target instanceof URL)) return ''
  const file = path.resolve(target instanceof URL ? fileURLToPath(target) : target)
  if (!file.includes('node_modules') && !within(job.origin, file)) return ''
  const changesLinkItself = /^(rm|rmdir|unlink|rename|symlink|link)$/.test(name)
  let known = changesLinkItself ? path.dirname(file) : file
  while (!existsSync(known) && known !== path.dirname(known)) known = path.dirname(known)
  return path.join(real(known), path.relative(known, file))
}

/** @param {string} file */
function isUsers(file) {
  return within(job.origin, file) && ![job.root, job.scratch, job.cache].some((ours) => within(ours, file))
}

module.exports = { protectOrigin }
