// @ts-check
'use strict'
const path = require('node:path')
const { record, test, broken, real } = require('./job.cjs')
const { isWanted } = require('./related.cjs')

/** @param {AsyncIterable<{type: string, data: any}>} events */
module.exports = async function* report(events) {
  /** @type {string[]} */
  const titles = []
  /** @type {Map<string, string>} */
  const printed = new Map()
  let incomplete = false
  for await (const { type, data } of events) {
    const file = real(data?.file ?? '.')
    if (type === 'test:stderr') printed.set(file, ((printed.get(file) ?? '') + data.message + '\n').slice(-8000))
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name)
    if (type !== 'test:pass' && type !== 'test:fail') continue

    const error = data.details?.error
    const status = data.skip || data.todo ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed'
    if (data.nesting === 0 && real(data.name) === file) {
      // The file itself is reported if it has no tests, or if its process failed.
      const output = printed.get(file) ?? ''
      const problem = /^\w*Error\b.*/m.exec(output)?.[0] ?? (output || error)
      const isPlainScript = status !== 'failed' || /^AssertionError/m.test(output)
      incomplete ||= Boolean(error?.signal)
      if (!isPlainScript) record(broken(file, problem))
      else if (isWanted(file)) record(test(file, [path.basename(file)], status, error && problem))
    } else if (data.details?.type !== 'suite') {
      record(test(file, [...titles.slice(0, data.nesting), data.name], status, error?.cause ?? error))
    } else if (status === 'failed' && !/subtestsFailed|cancelledByParent/.test(error?.failureType) && !/before/.test(error?.message)) {
      record(broken(file, error?.cause ?? error))
    }
  }
  record({ kind: 'end', incomplete })
}
