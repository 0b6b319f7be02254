// @ts-check
// Turns V8's ranges of a script into the source lines whose statements ran.
'use strict'
const { readFileSync, statSync } = require('node:fs')
const path = require('node:path')
const { job, real } = require('./job.cjs')

/**
 * @typedef {import('node:inspector').Profiler.CoverageRange} Range
 * @typedef {import('./job.cjs').Statement} Statement
 * @typedef {{sources: string[], sourceRoot?: string, sourcesContent?: (string | null)[], mappings: string}} SourceMap
 * @typedef {{column: number, offset: number}} Mark A column of a source line, and its offset in the script.
 */

/** Returns a record for each covered file in the script. @param {string} file @param {string} code @param {Range[]} ranges */
function linesOf(file, code, ranges) {
  const ran = (/** @type {number} */ offset) => {
    const around = ranges.filter((range) => range.startOffset <= offset && offset < range.endOffset)
    const size = (/** @type {Range} */ range) => range.endOffset - range.startOffset
    return around.length > 0 && around.reduce((inner, range) => (size(range) <= size(inner) ? range : inner)).count > 0
  }
  /** @param {string} source @param {(statement: Statement) => number[]} offsets */
  const report = (source, offsets) => {
    const placed = job.cover[source].filter((statement) => offsets(statement).length > 0)
    const lines = placed.map(([line]) => line)
    return { kind: 'lines', file: source, lines, ran: lines.filter((_, i) => offsets(placed[i]).some(ran)) }
  }

  const offsets = file in job.cover && untransformed(file, code)
  if (offsets) return [report(file, offsets)]

  const { map, folder, written } = mapOf(file, code)
  const sources = (map?.sources ?? []).map((name) =>
    real(name?.startsWith('file:') ? name : path.resolve(folder, map?.sourceRoot ?? '', name ?? '')))
  if (file in job.cover && sources.length === 1) sources[0] = file
  if (file in job.cover && !sources.includes(file)) return [{ kind: 'doubt', file, message: 'it was transformed without a source map' }]
  if (!map || !sources.some((source) => source in job.cover)) return []

  const marks = marksOf(map, code)
  return sources.flatMap((source, index) => {
    if (!(source in job.cover)) return []
    const content = map.sourcesContent?.[index]
    const isCurrent = source === file || (content ? withoutMark(content) === textOf(source) : written >= statSync(source).mtimeMs)
    if (!isCurrent) return { kind: 'doubt', file: source, message: `the tests ran ${file}, which was built from an older version` }
    return report(source, ([line, column, end]) => {
      const inside = (marks.get(`${index}:${line}`) ?? []).filter((mark) => column <= mark.column && mark.column < end)
      const first = Math.min(...inside.map((mark) => mark.column))
      const offsets = inside.filter((mark) => mark.column === first).map((mark) => mark.offset)
      // Some compilers repeat a line's last mapping in the indentation of the next.
      const onCode = offsets.filter((offset) => /\S/.test(code[offset]))
      return onCode.length > 0 ? onCode : offsets
    })
  })
}

/** @param {string} text */
function withoutMark(text) {
  return text.replace(/^\uFEFF/, '')
}

/** @param {string} file */
function textOf(file) {
  return withoutMark(readFileSync(file, 'utf8'))
}

/** @param {string} text */
function lineStarts(text) {
  return [0, ...Array.from(text.matchAll(/\n/g), (match) => match.index + 1)]
}

/**
 * Locates statements in a script that is the file itself. Node's type stripping only writes spaces over types.
 * @param {string} file @param {string} code @returns {((statement: Statement) => number[]) | undefined}
 */
function untransformed(file, code) {
  const text = textOf(file)
  const shift = code.startsWith('\uFEFF') ? 1 : Math.max(0, code.indexOf(text))
  if (code.length < text.length) return undefined
  for (let i = 0; i < text.length; i++) {
    if (code[shift + i] !== text[i] && !/[\s;)]/.test(code[shift + i])) return undefined
  }
  const starts = lineStarts(text)
  return ([line, column]) => [shift + starts[line - 1] + column].filter((offset) => code[offset] !== ' ')
}

/** @param {string} file @param {string} code @returns {{map?: SourceMap, folder: string, written: number}} */
function mapOf(file, code) {
  const url = Array.from(code.matchAll(/\/\/# sourceMappingURL=(\S+)\s*$/gm)).at(-1)?.[1] ?? ''
  const folder = path.dirname(file)
  try {
    const written = statSync(file).mtimeMs
    if (url.startsWith('data:')) return { map: JSON.parse(Buffer.from(url.split(',')[1], 'base64').toString()), folder, written }
    // A map on disk describes the file on disk, and not what a loader made of it.
    if (!code.startsWith(textOf(file))) return { folder, written }
    const mapFile = path.resolve(folder, decodeURI(url))
    return { map: JSON.parse(readFileSync(mapFile, 'utf8')), folder: path.dirname(mapFile), written }
  } catch {
    return { folder, written: 0 }
  }
}

/** Decodes the mappings, by "source index:line". node:module can only look up the other way. @param {SourceMap} map @param {string} code */
function marksOf(map, code) {
  const starts = lineStarts(code)
  // Vitest puts this before the code that the map describes.
  starts[0] = /^'use strict';async \([^)]*\)=>\{\{/.exec(code)?.[0].length ?? 0
  /** @type {Map<string, Mark[]>} */
  const marks = new Map()
  const at = [0, 0, 0, 0] // generated column, source, line, column
  map.mappings.split(';').forEach((segments, generatedLine) => {
    at[0] = 0
    for (const deltas of segments.split(',').map(decode)) {
      deltas.slice(0, 4).forEach((delta, i) => { at[i] += delta })
      if (deltas.length < 4) continue
      const key = `${at[1]}:${at[2] + 1}`
      if (!marks.has(key)) marks.set(key, [])
      marks.get(key)?.push({ column: at[3], offset: starts[generatedLine] + at[0] })
    }
  })
  return marks
}

/** Decodes base64 VLQ numbers. @param {string} segment */
function decode(segment) {
  const numbers = []
  let value = 0
  let shift = 0
  for (const letter of segment) {
    const digit = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'.indexOf(letter)
    value += (digit & 31) << shift
    shift += 5
    if (digit & 32) continue
    numbers.push(value & 1 ? -(value >> 1) : value >> 1)
    value = 0
    shift = 0
  }
  return numbers
}

module.exports = { linesOf }
