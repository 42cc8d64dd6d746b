// Loads the bundle's native addon.
import { existsSync, readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const DIRECTORY = fileURLToPath(new URL('../native/', import.meta.url))

/** @type {any} */
let addon

/**
 * The addon for this platform. It throws an error that tells the user what to do when there is none.
 * @returns {any}
 */
export function loadAddon() {
  return (addon ??= load(`${process.platform}-${process.arch}`))
}

/** @param {string} platform */
function load(platform) {
  const remedy = 'Build it on this machine with `cargo xtask install`, or install the tarball for this platform.'
  const file = join(DIRECTORY, `${platform}.node`)
  if (!existsSync(file)) {
    const others = existsSync(DIRECTORY) ? readdirSync(DIRECTORY).map((name) => name.replace(/\.node$/, '')) : []
    throw new Error(`This bundle has no addon for ${platform} (it has: ${others.join(', ') || 'none'}). ${remedy}`)
  }
  try {
    return createRequire(import.meta.url)(file)
  } catch (cause) {
    throw new Error(`The addon for ${platform} does not load: ${/** @type {Error} */ (cause).message}. ${remedy}`, { cause })
  }
}
