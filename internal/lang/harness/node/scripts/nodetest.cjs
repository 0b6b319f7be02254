// @ts-check
// Adapts `node --test`.
'use strict'
const { spawnSync } = require('node:child_process')
const { INSIDE, enter, script, without } = require('./job.cjs')

// Node has read its options by now, so this starts it again with others.
function run() {
  const strip = (/** @type {string[]} */ args) => without(
    args,
    /^--(watch|experimental-test-coverage|test-update-snapshots)$/,
    /^--(test-reporter(-destination)?|test-coverage-.*|watch-path)$/,
  )
  enter('node --test')
  process.env.NODE_OPTIONS = strip((process.env.NODE_OPTIONS ?? '').split(' ')).join(' ')
  const reporters = ['spec', require('node:url').pathToFileURL(script('nodetest-reporter.cjs')).href]
    .flatMap((reporter) => [`--test-reporter=${reporter}`, '--test-reporter-destination=stdout'])
  const args = [...strip(process.execArgv), ...reporters, ...process.argv.slice(1)]
  process.exit(spawnSync(process.execPath, args, { stdio: 'inherit' }).status ?? 1)
}

/** Ends the process of a test file that the job does not ask for. Operands would add to the script's own. @param {string} main */
function skipUnwantedFile(main) {
  if (process.env[INSIDE] !== 'node --test' || !process.env.NODE_TEST_CONTEXT) return
  process.env[INSIDE] = 'test'
  if (!require('./related.cjs').isWanted(main)) process.exit(0)
}

module.exports = { run, skipUnwantedFile }
