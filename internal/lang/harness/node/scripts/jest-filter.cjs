// @ts-check
'use strict'
const { isWanted } = require('./related.cjs')

// Jest 30 reads paths, and earlier versions read objects.
module.exports = (/** @type {string[]} */ files) => ({ filtered: files.filter(isWanted).flatMap((file) => [file, { test: file }]) })
