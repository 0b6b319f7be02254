// @ts-check
// Adapts Vitest 1 to 4: its command line, a reporter, and a coverage provider that needs no package.
'use strict'
const { ChildProcess } = require('node:child_process')
const fs = require('node:fs')
const path = require('node:path')
const { job, inCopy, covers, record, enter, test, broken, real, script, without } = require('./job.cjs')

/** The folders for bundled configs that Vite would leave behind. @type {string[]} */
const leftovers = []

function adapt() {
  const args = without(
    process.argv.slice(2),
    /^(-w|-u|--(no-)?(watch|run|ui|open|update|cache|coverage|passWithNoTests)|--coverage\.(enabled|all|clean|thresholds\.100))$/,
    /^--(reporter|outputFile(\..*)?|bail|coverage\..*)$/,
  )
  if (/^(list|bench|init)$/.test(args[0])) return
  if (/^(watch|dev)$/.test(args[0])) args[0] = 'run'
  enter('vitest')
  const provider = ['--coverage.enabled', '--coverage.provider=custom', `--coverage.customProviderModule=${script('vitest-coverage.mjs')}`]
  const passesEmpty = job.files || job.related || process.argv.includes('--passWithNoTests')
  args.splice(args.includes('--') ? args.indexOf('--') : args.length, 0,
    '--run', '--no-cache', '--reporter=default', `--reporter=${script('vitest-reporter.mjs')}`,
    ...(covers || inCopy ? provider : ['--coverage.enabled=false']), ...(passesEmpty ? ['--passWithNoTests'] : []))
  process.argv.splice(2, Infinity, ...args)

  for (let dir = process.cwd(); dir !== path.dirname(dir); dir = path.dirname(dir)) {
    const folder = path.join(dir, 'node_modules', '.vite-temp')
    if (!fs.existsSync(folder)) leftovers.push(folder)
  }
  process.on('exit', removeLeftovers)
  moveBuildInfo()
}

function removeLeftovers() {
  for (const folder of leftovers.filter(fs.existsSync)) {
    try {
      fs.rmdirSync(folder)
    } catch {
      // Another Vite is using it.
    }
  }
}

// With --typecheck, Vitest has tsc keep its state in Vitest's own package.
function moveBuildInfo() {
  const prototype = /** @type {any} */ (ChildProcess.prototype)
  const spawn = prototype.spawn
  prototype.spawn = function (/** @type {{args?: string[]}} */ options) {
    if (options.args?.includes('--noEmit') && options.args.includes('--pretty')) {
      options.args.push('--tsBuildInfoFile', path.join(job.scratch, `${process.pid}.tsbuildinfo`))
    }
    return spawn.call(this, options)
  }
}

class Reporter {
  /** The ids of the tests that their source skips. @type {Set<string>} */
  switchedOff = new Set()

  /** @param {any} vitest */
  onInit(vitest) {
    removeLeftovers()
    this.root = vitest.config.root
    for (const { config } of [vitest, ...vitest.projects]) {
      config.bail = 0
      config.snapshotOptions.updateSnapshot = 'none'
      if (config.browser?.enabled || !/^(threads|forks|vmThreads|vmForks|typescript)$/.test(config.pool)) {
        vitest.config.coverage.enabled = false
        record({ kind: 'doubt', message: 'Vitest runs these tests outside Node' })
      }
    }
    if (job.related) {
      vitest.config.related = [...job.related, ...(job.files ?? [])].map((file) => file.replaceAll(path.sep, '/'))
    } else if (job.files) {
      // Operands would add to those of the script. The sequencer sees what the script chose, in every version.
      vitest.config.sequence.sequencer = class extends vitest.config.sequence.sequencer {
        /** @param {any[]} specs */
        sort(specs) {
          return super.sort(specs.filter((spec) => job.files?.includes(real(spec.moduleId ?? spec[1]))))
        }
      }
    }
  }

  /** Vitest 3 and later. @param {any} module */
  onTestModuleCollected(module) {
    this.onCollected([module.task])
  }

  /** @param {any[]} tasks */
  onCollected(tasks = []) {
    for (const task of tasks) {
      if (/skip|todo/.test(task.mode)) this.switchedOff.add(task.id)
      this.onCollected(task.tasks)
    }
  }

  /** Vitest 3 and later. @param {any[]} modules @param {any[]} errors */
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((each) => each.task), errors)
  }

  /** @param {any[]} files @param {any[]} errors */
  onFinished(files = [], errors = []) {
    if (this.hasReported) return
    this.hasReported = true
    const records = errors.map((error) => broken(error.VITEST_TEST_PATH ?? this.root, `an error outside a test: ${error.message}`))
    let incomplete = false
    /** @param {any} task @param {string} file @param {string[]} titles @param {unknown} [setupError] */
    const visit = (task, file, titles, setupError) => {
      const { state, errors: [error] = [], retryCount } = task.result ?? {}
      if (task.tasks) {
        // A failed beforeAll skips the tests below it, which would read as tests that were switched off.
        const failedSetup = error && task.tasks.length > 0 && !hasRun(task)
        const before = records.length
        for (const child of task.tasks) visit(child, file, [...titles, child.name], failedSetup ? error : setupError)
        const isExplained = failedSetup && records.slice(before).some((each) => 'status' in each && each.status === 'failed')
        if (error && !isExplained) records.push(broken(file, error))
      } else if (state === 'fail' || (setupError && !this.switchedOff.has(task.id))) {
        records.push(test(file, titles, 'failed', error ?? setupError))
      } else if (state === 'pass') {
        records.push(test(file, titles, retryCount > 0 ? 'flaky' : 'passed'))
      } else if (/skip|todo/.test(`${task.mode} ${state}`)) {
        records.push(test(file, titles, 'skipped'))
      } else {
        incomplete = true
      }
    }
    for (const file of files) visit(file, file.filepath, [file.projectName, file.meta?.typecheck && 'types'])
    record(...records, { kind: 'end', incomplete })
  }
}

/** @param {any} task @returns {boolean} */
function hasRun(task) {
  return task.tasks ? task.tasks.some(hasRun) : /pass|fail/.test(task.result?.state)
}

// The preload does the measuring. Vitest kills its workers, so a provider's hook is the only moment to collect from one.
class Provider {
  name = 'chainguard'

  /** @param {any} vitest */
  initialize(vitest) {
    this.options = vitest.config.coverage
  }

  resolveOptions() {
    return this.options
  }

  /** @param {{coverage?: unknown}} run */
  onAfterSuiteRun({ coverage }) {
    if (!coverage) record({ kind: 'doubt', message: "a worker of Vitest's could not be measured" })
  }

  clean() {}
  generateCoverage() {}
  reportCoverage() {}
}

Object.defineProperty(process, Symbol.for('chainguard.vitest'), { value: { Reporter, Provider } })

module.exports = { adapt }
