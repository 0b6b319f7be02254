// @ts-check
// c8 and nyc write into the project, fail a partial run by their thresholds, and take the counters that we read.
'use strict'
const path = require('node:path')
const { job } = require('./job.cjs')

/** Lets the wrapper start its command, with what its config preloads, and no more. @param {string} name */
function disarm(name) {
  const args = process.argv.slice(2)
  if (/^(report|check-coverage)$/.test(args[0])) process.exit(0)
  const starters = /^(node|npm|npx|pnpm|yarn|_?mocha|ts-mocha|jest|vitest|tsx|ts-node|cross-env)(\.[cm]?js)?$/
  const command = args.findIndex((arg) => starters.test(path.basename(arg)))
  if (command < 0) return
  const temporary = path.join(job.scratch, name)
  const ours = name === 'nyc'
    ? ['--instrument=false', '--silent', '--cache=false', `--temp-dir=${temporary}`, `--cache-dir=${temporary}`]
    : ['--reporter=none', `--temp-directory=${temporary}`, `--reports-dir=${temporary}`]
  const preloads = args.slice(0, command).filter((arg, i) => /^(--require|-i)(=|$)/.test(arg) || /^(--require|-i)$/.test(args[i - 1]))
  process.argv.splice(2, command, ...preloads, ...ours, '--all=false', '--100=false', '--check-coverage=false')
}

module.exports = { disarm }
