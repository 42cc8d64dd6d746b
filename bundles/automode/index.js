export { apply, inject, name } from './plugin.js'
