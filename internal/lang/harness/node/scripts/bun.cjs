// @ts-check
// Every Bun process of the run loads this through BUN_OPTIONS. Bun writes the results and the coverage itself.
'use strict'
const { INSIDE, record, enter, real, isOwn } = require('./job.cjs')

const main = real(process.argv[1] ?? '/')
if (process.env[INSIDE]) {
  if (isOwn(main)) record({ kind: 'doubt', message: `a test starts ${main} in a process of its own, which Bun does not measure` })
} else {
  try {
    // This throws outside the test runner.
    require(/** @type {string} */ ('bun:test')).afterAll(() => {
      record(...Object.keys(require.cache).filter(isOwn).map((file) => ({ kind: 'loaded', file })))
    })
    record({ kind: 'bun', file: real('.') })
    enter('bun')
  } catch {
    // A script that comes before or after the tests.
  }
}
