/**
 * A copy of `root` that is a tree of plain values. An object that was met before becomes null, so a cycle is walked
 * once, and URLs, bytes, maps and sets show what they hold.
 * @param {unknown} root
 */
export function untangle(root) {
  const seen = new Set()
  /** @type {any[]} */
  const pending = []
  const copyOf = (/** @type {unknown} */ value) => {
    if (typeof value !== 'object' || value === null) return value
    if (seen.has(value)) return null
    seen.add(value)
    const source = Object.getPrototypeOf(value) === Object.prototype ? value : contentOf(value)
    if (typeof source === 'string') return source
    const copy = Array.isArray(source) ? [...source] : { ...source }
    pending.push(copy)
    return copy
  }
  const result = copyOf(root)
  for (const copy of pending) {
    for (const key of Array.isArray(copy) ? copy.keys() : Object.keys(copy)) copy[key] = copyOf(copy[key])
  }
  return result
}

/** @param {object} value */
function contentOf(value) {
  if (value instanceof URL || value instanceof URLSearchParams || value instanceof String) return String(value)
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString('latin1')
  if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('latin1')
  return Symbol.iterator in value && 'forEach' in value && !('next' in value)
    ? Array.from(/** @type {Iterable<unknown>} */ (value))
    : value
}
