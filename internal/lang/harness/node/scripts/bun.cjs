// @ts-check
// Every Bun process of the run loads this through BUN_OPTIONS. Bun writes the results and the coverage itself.
'use strict'
const { existsSync, writeFileSync } = require('node:fs')
const { record, enter, real, isOwn, script } = require('./job.cjs')

// A file, because Bun.spawn may not pass on changes to the environment.
const running = script('bun-is-testing')
const main = real(process.argv[1] ?? '/')
try {
  // This throws outside the test runner.
  require(/** @type {string} */ ('bun:test')).afterAll(() => {
    record(...Object.keys(require.cache).filter(isOwn).map((file) => ({ kind: 'loaded', file })))
  })
  writeFileSync(running, '')
  record({ kind: 'bun', file: real('.') })
  enter('bun')
} catch {
  if (existsSync(running) && isOwn(main)) record({ kind: 'doubt', message: `a test starts ${main}, and Bun measures only its own process` })
}
