// @ts-check
// Adapts Jest at runCLI, which its own command, react-scripts, Nx and the like all call.
'use strict'
const Module = /** @type {any} */ (require('node:module'))
const fs = require('node:fs')
const os = require('node:os')
const path = require('node:path')
const { job, covers, INSIDE, record, enter, test, broken, real, script } = require('./job.cjs')

function adapt() {
  const load = Module._load
  Module._load = function (/** @type {string} */ name, /** @type {unknown[]} */ ...rest) {
    const loaded = load.call(this, name, ...rest)
    if (name !== '@jest/core' || process.env[INSIDE]) return loaded
    /** @param {Record<string, any>} argv @param {string[]} projects */
    const runCLI = async (argv, projects) => {
      if (process.env[INSIDE]) return loaded.runCLI(argv, projects)
      enter('jest')
      const outcome = await loaded.runCLI({ ...argv, ...options(argv) }, projects)
      report(outcome.results)
      delete process.env[INSIDE]
      return outcome
    }
    return Object.create(loaded, { runCLI: { value: runCLI, enumerable: true } })
  }
}

/** @param {Record<string, any>} argv */
function options(argv) {
  // --findRelatedTests takes over the operands, so it would widen a script that has its own.
  const findsRelated = job.related && !job.files && !argv._?.length
  const cache = cacheFolder()
  const narrows = job.files || job.related
  return {
    ci: true, updateSnapshot: false, watch: false, watchAll: false, watchman: false, bail: 0, notify: false,
    reporters: ['default'], json: false, outputFile: undefined, testResultsProcessor: '',
    cacheDirectory: cache,
    coverage: covers, collectCoverage: covers, coverageProvider: 'babel', coverageReporters: ['none'], coverageThreshold: '{}',
    coverageDirectory: path.join(cache, 'coverage'), coveragePathIgnorePatterns: ['/node_modules/'],
    // Patterns are relative to each project's rootDir, which is not known yet.
    collectCoverageFrom: Object.keys(job.cover).map((file) => '**/' + path.basename(file).replace(/[^\w.-]/g, '?')),
    ...(narrows && { passWithNoTests: true }),
    ...(findsRelated ? { findRelatedTests: true, _: job.related } : narrows && !argv.filter && { filter: script('jest-filter.cjs') }),
  }
}

// Like Jest's own default, and apart from it. It outlasts the run, because ts-jest takes several times as long without one.
function cacheFolder() {
  const user = process.getuid?.() ?? 0
  const folder = path.join(os.tmpdir(), `chainguard-jest-${user}`)
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
    const info = fs.lstatSync(folder)
    if (info.isDirectory() && info.uid === user) return folder
  } catch {
    // The job's own folder will do.
  }
  return path.join(job.cache, 'jest')
}

/** @param {any} results Jest's AggregatedResult. */
function report(results) {
  const records = []
  for (const { testFilePath: file, testResults, testExecError, failureMessage, displayName } of results.testResults) {
    if (testExecError) records.push(broken(file, failureMessage?.replace(/^.*Test suite failed to run.*/, '') || testExecError))
    for (const { ancestorTitles, title, status, invocations, failureMessages } of testResults) {
      const passed = invocations > 1 ? 'flaky' : 'passed'
      const outcome = status === 'passed' ? passed : status === 'failed' ? status : 'skipped'
      records.push(test(file, [displayName?.name, ...ancestorTitles, title], outcome, failureMessages?.[0]))
    }
  }
  for (const name of results.coverageMap?.files() ?? []) {
    const { statementMap, s: counts } = results.coverageMap.fileCoverageFor(name).data
    const file = real(name)
    const starts = new Set(job.cover[file]?.map(([line]) => line))
    const ids = Object.keys(statementMap).filter((id) => starts.has(statementMap[id].start.line))
    const lineOf = (/** @type {string} */ id) => statementMap[id].start.line
    if (file in job.cover) records.push({ kind: 'lines', file, lines: ids.map(lineOf), ran: ids.filter((id) => counts[id]).map(lineOf) })
  }
  record(...records, { kind: 'end', incomplete: results.wasInterrupted || results.testResults.length < results.numTotalTestSuites })
}

module.exports = { adapt }
