// @ts-check
// Vitest loads this in its main process and in each worker. It imports nothing, since a worker may be a sandbox.
const shared = /** @type {any} */ (globalThis.process)

export default {
  getProvider: () => new shared[Symbol.for('chainguard.vitest')].Provider(),
  takeCoverage: () => shared?.[Symbol.for('chainguard.take')]?.(),
}
