// @ts-check
export default /** @type {any} */ (process)[Symbol.for('chainguard.vitest')].Reporter
