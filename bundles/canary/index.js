export * from './library.js'
export { apply, inject, name } from './plugin.js'
