// @ts-check
// Records which of the project's files this thread loaded and which statements it ran, from V8's own counters.
'use strict'
const { readFileSync } = require('node:fs')
const path = require('node:path')
const vm = /** @type {Record<string, any>} */ (require('node:vm'))
const { isMainThread, threadId } = require('node:worker_threads')
const { job, covers, record, real, isOwn } = require('./job.cjs')
const { linesOf } = require('./lines.cjs')
const { mayReach } = require('./related.cjs')

const id = `${process.pid}.${threadId}`

/** @type {import('node:inspector').Session | undefined} */
let session

/** @type {Set<string>} */
const loaded = new Set()

/** @param {string} main */
function start(main) {
  try {
    session = new (require('node:inspector').Session)()
    session.connect()
    post('Profiler.enable')
    post('Profiler.startPreciseCoverage', { callCount: covers, detailed: covers })
  } catch (error) {
    session = undefined
    record({ kind: 'doubt', message: `Node's inspector is not available: ${error}` })
    return
  }
  // A process that is killed reports nothing, which must not look as if it ran nothing.
  const announce = (/** @type {string} */ file) => {
    if (covers && isOwn(file) && mayReach(file, Object.keys(job.cover))) record({ kind: 'began', id, file })
  }
  if (isMainThread) announce(main)
  else process.nextTick(() => setImmediate(() => announce(real(process.argv[1] ?? '/'))).unref())

  // Not a listener, since it must come after the project's own.
  const emit = process.emit
  process.emit = /** @type {any} */ (function (/** @type {any[]} */ ...args) {
    const result = Reflect.apply(emit, process, args)
    if (args[0] === 'exit') take()
    return result
  })
  Object.defineProperty(process, Symbol.for('chainguard.take'), { value: take })
  watchJest()
}

/** The session answers at once within a thread. @param {string} method @param {object} [params] @returns {any} */
function post(method, params) {
  /** @type {[Error | null, unknown]} */
  let reply = [new Error(`no answer to ${method}`), undefined]
  session?.post(method, params, (error, result) => { reply = [error, result] })
  if (reply[0]) throw reply[0]
  return reply[1]
}

/** Records what ran since the last call. */
function take() {
  if (!session) return false
  try {
    /** @type {import('node:inspector').Profiler.ScriptCoverage[]} */
    const scripts = post('Profiler.takePreciseCoverage').result
    const own = scripts.map((script) => ({ ...script, file: fileOf(script.url) })).filter((script) => isOwn(script.file))
    noteLoaded(own.map((script) => script.file))
    const wanted = covers ? own.filter((script) => script.file in job.cover || hasMap(script.file)) : []
    if (wanted.length > 0) {
      post('Debugger.enable')
      const sources = wanted.map(({ scriptId }) => post('Debugger.getScriptSource', { scriptId }).scriptSource)
      post('Debugger.disable')
      record(...wanted.flatMap((script, i) => linesOf(script.file, sources[i], script.functions.flatMap((each) => each.ranges))))
    }
    record({ kind: 'ended', id })
  } catch (error) {
    record({ kind: 'doubt', message: `reading V8's coverage failed: ${error}` })
  }
  return true
}

/** @param {string} url */
function fileOf(url) {
  const isFile = url.startsWith('file:') || path.isAbsolute(url)
  return isFile && !/[\\/]node_modules[\\/]/.test(url) ? real(url.replace(/\?.*/, '')) : ''
}

/** @param {string[]} files */
function noteLoaded(files) {
  const fresh = files.filter((file) => !loaded.has(file) && loaded.add(file))
  if (fresh.length > 0) record(...fresh.map((file) => ({ kind: 'loaded', file, mapped: hasMap(file) })))
}

/** @param {string} file */
function hasMap(file) {
  try {
    return /^\/\/# sourceMappingURL=/m.test(readFileSync(file, 'utf8'))
  } catch {
    return false
  }
}

// Jest loads every module again for each test file, and V8 would keep all of them while it counts. So counting stops
// at Jest's first sandbox. From there Jest measures, and this only notes the files that it compiles.
function watchJest() {
  /** @param {string} name @param {(args: any[]) => void} before */
  const watch = (name, before) => {
    if (!vm[name]) return
    vm[name] = new Proxy(vm[name], {
      apply: (target, self, args) => (before(args), Reflect.apply(target, self, args)),
      construct: (target, args, self) => (before(args), Reflect.construct(target, args, self)),
    })
  }
  let inJest = false
  const note = (/** @type {any[]} */ args) => {
    const name = args.at(-1)?.filename ?? args.at(-1)?.identifier
    if (typeof name !== 'string' || !isOwn(name)) return
    inJest ||= Object.keys(require.cache).some((file) => /[\\/]jest-runtime[\\/]/.test(file))
    if (!inJest) return
    if (take()) post('Profiler.stopPreciseCoverage')
    session = undefined
    const file = fileOf(name)
    if (!loaded.has(file) && loaded.add(file)) record({ kind: 'loaded', file })
  }
  for (const name of ['Script', 'compileFunction', 'SourceTextModule']) watch(name, note)
}

module.exports = { start }
