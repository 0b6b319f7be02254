// @ts-check
// Adapts Mocha through its own class, so that the project's config and setup files apply as they are.
'use strict'
const { job, INSIDE, record, enter, test, broken, without } = require('./job.cjs')
const { isWanted } = require('./related.cjs')

/** @param {string} folder Mocha's package. */
function adapt(folder) {
  const args = without(process.argv.slice(2), /^(-w|-b|--(no-)?(watch|bail))$/, /^(-R|--reporter)$/)
  process.argv.splice(2, Infinity, '--no-watch', '--no-bail', '--reporter=spec', ...args)

  const loaded = require(folder)
  const { prototype } = loaded.default ?? loaded
  const { loadFilesAsync, run } = prototype
  /** @type {any} */
  let outermost
  let brokenFiles = 0
  const isOurs = (/** @type {any} */ mocha) => {
    if (!outermost && !process.env[INSIDE]) {
      outermost = mocha
      enter('mocha')
    }
    return mocha === outermost
  }

  // Mocha gives up at the first file that does not load. All files are loaded, since any may hold hooks for the rest.
  prototype.loadFilesAsync = /** @this {any} */ async function (/** @type {unknown[]} */ ...options) {
    if (!isOurs(this)) return loadFilesAsync.apply(this, options)
    const files = this.files
    for (const file of files) {
      this.files = [file]
      const before = this.suite.suites.length
      const testsBefore = this.suite.tests.length
      try {
        await loadFilesAsync.apply(this, options)
      } catch (error) {
        this.suite.suites.slice(before).forEach(empty)
        this.suite.tests.length = testsBefore
        if (!isWanted(file)) continue
        console.error(error)
        record(broken(file, error))
        brokenFiles++
      }
    }
    this.files = files
  }

  prototype.run = /** @this {any} */ function (/** @type {(failures: number) => void} */ done) {
    if (!isOurs(this)) return run.call(this, done)
    if (job.files || job.related) {
      this.options.failZero = false
      this.files = this.files.filter(isWanted)
      narrow(this.suite)
    }
    return watch(run.call(this, (/** @type {number} */ failures) => done(failures + brokenFiles)))
  }
}

/** Makes a suite transparent. After an error inside describe, Mocha puts all later suites into it. @param {any} suite */
function empty(suite) {
  Object.assign(suite, { title: '', tests: [], _beforeAll: [], _beforeEach: [], _afterAll: [], _afterEach: [], _onlyTests: [] })
  suite.suites.forEach(empty)
}

/** @param {any} suite */
function narrow(suite) {
  suite.tests = suite.tests.filter((/** @type {any} */ each) => !each.file || isWanted(each.file))
  suite.suites.forEach(narrow)
}

/** @param {any} runner */
function watch(runner) {
  /** The last result of each test, since one may pass and then fail. @type {Map<unknown, object>} */
  const results = new Map()
  const keyOf = (/** @type {any} */ each) => (each.retriedTest?.() ?? each).id ?? each.__mocha_id__ ?? each
  const fileOf = (/** @type {any} */ each) => each.file ?? each.parent?.file ?? process.cwd()
  /** @param {any} each @param {import('./job.cjs').Status} status @param {unknown} [error] */
  const note = (each, status, error) => results.set(keyOf(each), test(fileOf(each), each.titlePath(), status, error))

  runner.on('pass', (/** @type {any} */ each) => note(each, each.currentRetry() > 0 ? 'flaky' : 'passed'))
  runner.on('pending', (/** @type {any} */ each) => note(each, 'skipped'))
  runner.on('fail', (/** @type {any} */ each, /** @type {any} */ error) => {
    if (each.type === 'test') return note(each, 'failed', error)
    // A failed hook fails the tests that it keeps from running.
    const before = results.size
    if (each.type === 'hook' && each.title.startsWith('"before')) {
      each.parent?.eachTest?.((/** @type {any} */ below) => results.has(keyOf(below)) || below.isPending() || note(below, 'failed', error))
    }
    if (results.size === before) results.set(each, broken(fileOf(each), `${each.title}: ${error?.message}`))
  })

  let hasEnded = false
  runner.once('end', () => { hasEnded = true })
  process.once('exit', () => {
    const all = /** @type {{kind: string}[]} */ ([...results.values()])
    // Counted now, because runner.total includes the tests that an .only has removed.
    const total = runner.grepTotal(runner.suite)
    record(...all, { kind: 'end', incomplete: !hasEnded || all.filter(({ kind }) => kind === 'test').length < total })
  })
  return runner
}

module.exports = { adapt }
