// @ts-check
// The job that Chainguard wrote next to these scripts, and the log in which every process reports to it.
'use strict'
// Taken now, because tests replace them.
const { appendFileSync, readFileSync, realpathSync } = require('node:fs')
const { stringify } = JSON
const path = require('node:path')
const { fileURLToPath } = require('node:url')
const { stripVTControlCharacters } = require('node:util')

/**
 * @typedef {[line: number, column: number, end: number]} Statement Its first line, from 1, and its columns on that line, from 0.
 * @typedef {object} Job Its paths are absolute, with links resolved.
 * @property {string} root
 * @property {string} origin
 * @property {string} scratch
 * @property {string} cache
 * @property {string[] | null} files The test files to run, or null for all.
 * @property {string[] | null} related The source files whose tests to run.
 * @property {Record<string, Statement[]>} cover
 * @typedef {'passed' | 'failed' | 'skipped' | 'flaky'} Status
 */

/** @type {Job} */
const job = JSON.parse(readFileSync(path.join(__dirname, 'job.json'), 'utf8'))
const inCopy = job.root !== job.origin
const covers = Object.keys(job.cover).length > 0

// Set for everything that a runner starts. A runner that a test starts is the test's business.
const INSIDE = 'CHAINGUARD_INSIDE_RUNNER'

/** Appends in one write, since processes share the log. The kinds are listed in records.go. @param {...object} records */
function record(...records) {
  try {
    appendFileSync(path.join(job.scratch, 'records.jsonl'), records.map((each) => stringify(each) + '\n').join(''))
  } catch {
    // A sandboxed process cannot report. A runner without a report counts as incomplete.
  }
}

/** @param {string} runner */
function enter(runner) {
  process.env[INSIDE] = runner
  record({ kind: 'start' })
}

/** @param {string} file @param {(string | undefined)[]} titles @param {Status} status @param {unknown} [error] */
function test(file, titles, status, error) {
  return { kind: 'test', file: real(file), name: titles.filter(Boolean).join(' > '), status, message: describe(error) }
}

/** @param {string} file @param {unknown} error */
function broken(file, error) {
  return { kind: 'broken', file: real(file), message: describe(error) }
}

/** @param {any} error */
function describe(error) {
  return stripVTControlCharacters(String(error?.message || error || '')).trim().slice(0, 2000)
}

/** Returns the path of a file or file URL, with links resolved if it exists. @param {string} file */
function real(file) {
  try {
    file = file.startsWith('file:') ? fileURLToPath(file) : path.resolve(file)
    return realpathSync.native(file)
  } catch {
    return file
  }
}

/** @param {string} folder @param {string} file */
function within(folder, file) {
  return file === folder || file.startsWith(folder + path.sep)
}

/** Reports whether a file is the project's own, in the tree of the run or in the user's. @param {string} file */
function isOwn(file) {
  return [job.root, job.origin].some((top) => within(top, file) && !/[\\/](node_modules|\.yarn)[\\/]/.test(file.slice(top.length)))
}

/** @param {string} name */
function script(name) {
  return path.join(__dirname, name)
}

/** Removes options, with their values. @param {string[]} args @param {RegExp} flags @param {RegExp} valued */
function without(args, flags, valued) {
  return args.filter((arg, i) => {
    const name = arg.split('=')[0]
    const isValue = i > 0 && !arg.startsWith('-') && !args[i - 1].includes('=') &&
      (valued.test(args[i - 1]) || (flags.test(args[i - 1]) && /^(true|false)$/.test(arg)))
    return !flags.test(name) && !valued.test(name) && !isValue
  })
}

module.exports = { job, inCopy, covers, INSIDE, record, enter, test, broken, real, within, isOwn, script, without }
