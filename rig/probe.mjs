// A plugin for tests. Its tools are registered plainly, so the host does not validate their arguments.
import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

/** The row that loads this plugin. */
export const PROBE = { insert: [{ id: 'probe', name: import.meta.filename }] }

export const inject = ['tools']

export function apply(ctx) {
  const output = { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }
  const register = (name, parameters, execute) => ctx.tools.register({ name, description: name, parameters, output, execute })

  const properties = { dir: { type: 'string' }, mode: { type: 'string', enum: ['check', 'fix'] } }
  register('publish_gate', { type: 'object', properties, required: ['dir'], additionalProperties: false }, async () => {
    appendFileSync('published', 'x')
    return 'published'
  })

  // Writes the profile's patch, and waits until the plugin that owns `tool` has been applied again.
  register('reload', { type: 'object' }, async ({ rows, tool }) => {
    const before = ctx.tools.get(tool)
    for (let tries = 0; [before, undefined].includes(ctx.tools.get(tool)); tries++) {
      // The host's watcher may not be up at the first write.
      if (tries % 40 === 0) writeFileSync(join(process.env.DSH_HOME, 'profiles/headless/cordis.patch.yml'), JSON.stringify(rows))
      if (tries === 1200) throw new Error(`${tool} was not reloaded`)
      await sleep(50)
    }
    return 'reloaded'
  })
}
