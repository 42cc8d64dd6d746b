// Takes the call on stdin through the three plugins, under the config in the file `argv[2]`. Prints what came of it.
import { readFileSync } from 'node:fs'
import { startPlugins } from './plugins.mjs'

const judge = await startPlugins(process.cwd(), JSON.parse(readFileSync(process.argv[2], 'utf8')))
const call = JSON.parse(readFileSync(0, 'utf8'))
const started = process.cpuUsage()
const { kind } = await judge(call)
const { user, system } = process.cpuUsage(started)
console.log(JSON.stringify({ decision: kind, ms: (user + system) / 1000 }))
