// @ts-check
// Every Node process of the run loads this through NODE_OPTIONS, so it reaches a runner behind any script or wrapper.
'use strict'
if (!process.versions.bun) preload()

function preload() {
  const { isMainThread } = require('node:worker_threads')
  const { inCopy, covers, INSIDE, real } = require('./job.cjs')

  const main = isMainThread && process.argv[1] ? real(process.argv[1]) : ''
  const [, folder = '', name = ''] = /^(.*[\\/]node_modules[\\/]([^\\/]+))[\\/]/.exec(main) ?? []

  require('./children.cjs').keepPreload()
  if (inCopy) require('./guard.cjs').protectOrigin()

  if (isMainThread && process.env[INSIDE]) {
    require('./nodetest.cjs').skipUnwantedFile(main)
  } else if (isMainThread) {
    if (process.execArgv.includes('--test')) require('./nodetest.cjs').run()
    else if (name === 'vitest') require('./vitest.cjs').adapt()
    else if (name === 'mocha') require('./mocha.cjs').adapt(folder)
    else if (name === 'c8' || name === 'nyc') require('./wrappers.cjs').disarm(name)
    else require('./jest.cjs').adapt()
  }

  // These run no tests, and measuring would only slow them down.
  const isTool = /^(npm|pnpm|yarn|corepack|typescript|vue-tsc|tsd|eslint|prettier|xo|standard|c8|nyc)$/.test(name)
  const onlyStartsTests = process.execArgv.includes('--test') && !/test-isolation[= ]none/.test(process.execArgv.join(' '))
  if ((covers || inCopy) && !isTool && !onlyStartsTests) require('./measure.cjs').start(main)
}
