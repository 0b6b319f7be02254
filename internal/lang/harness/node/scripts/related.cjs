// @ts-check
// Chooses test files, for the runners that cannot find related tests themselves.
'use strict'
const { readFileSync, statSync } = require('node:fs')
const { createRequire, isBuiltin } = require('node:module')
const path = require('node:path')
const { job, real, isOwn } = require('./job.cjs')

/** Reports whether the job asks for a test file. @param {string} file */
function isWanted(file) {
  file = real(file)
  if (!job.files && !job.related) return true
  return Boolean(job.files?.includes(file) || (job.related && mayReach(file, job.related)))
}

/** Follows imports. Whatever cannot be followed may lead anywhere. @param {string} start @param {string[]} targets */
function mayReach(start, targets) {
  const files = new Set([start])
  for (const file of files) {
    const imports = importsOf(file)
    if (targets.includes(file) || !imports) return true
    for (const next of imports) files.add(next)
  }
  return false
}

/** @type {Map<string, string[] | undefined>} */
const known = new Map()

/** Returns the project's files that a file imports, or undefined if they cannot all be told. @param {string} file */
function importsOf(file) {
  if (!known.has(file)) {
    try {
      const text = readFileSync(file, 'utf8')
      const isOpaque = /\b(require|import)\(\s*[^\s'"]|\b(require|import)\(\s*['"][^'"]*['"]\s*\+/.test(text) ||
        /child_process|worker_threads|execa|proxyquire|rewire|esmock|sourceMappingURL|__esModule/.test(text)
      const names = Array.from(text.matchAll(/\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]/g), (match) => match[1])
      known.set(file, isOpaque ? undefined : names.filter((name) => !isBuiltin(name)).flatMap((name) => resolve(name, file)).filter(isOwn))
    } catch {
      known.set(file, undefined)
    }
  }
  return known.get(file)
}

/** Throws if there is no such module. @param {string} name @param {string} from */
function resolve(name, from) {
  const stem = path.resolve(path.dirname(from), name.replace(/\.[cm]?jsx?$/, ''))
  const typed = name.startsWith('.') ? ['.ts', '.tsx', '.mts', '.cts', '/index.ts', '/index.tsx'].map((end) => stem + end) : []
  const found = typed.filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
  return (found.length > 0 ? found : [createRequire(from).resolve(name)]).map(real)
}

module.exports = { isWanted, mayReach }
