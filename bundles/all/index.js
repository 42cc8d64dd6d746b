export * from '../canary/library.js'
