// The `all` bundle's three plugins on a stand-in host whose sessions are all in auto mode.
import { importBundle, stubContext } from '../rig/stub.mjs'

const ROWS = { canary: 'all/canary.js', 'arg-guard': 'all/arg-guard.js', 'auto-mode': 'automode/index.js' }

export const BASH_SCHEMA = {
  type: 'object',
  properties: {
    command: { type: 'string', description: 'The command.' },
    description: { type: 'string', description: 'What it does.' },
    timeoutMs: { type: 'number' },
    workdir: { type: 'string' },
    run_in_background: { type: 'boolean' },
    sandbox_permissions: { type: 'string', enum: ['workspace-write', 'danger-full-access'] },
    justification: { type: 'string' },
  },
  required: ['command', 'description'],
}

/** Gives a function that takes one call through every listener of the bundle, and runs nothing. */
export async function startPlugins(cwd, config = {}) {
  const { ctx, emit, tools, decide } = stubContext({
    permissionPresets: { current: () => 'auto-mode' },
    commands: { register() {} },
    llm: { stream: () => [{ type: 'text-delta', text: '0' }, { type: 'finish', reason: { kind: 'stop' } }] },
  })
  tools.set('bash', { parameters: BASH_SCHEMA })
  for (const [row, module] of Object.entries(ROWS)) (await importBundle('all', module)).apply(ctx, config[row])
  let exec
  ctx.on('tools/pre-execute', (seen, next) => ((exec = seen), next()), { prepend: true })
  const agents = new Map()
  let calls = 0
  return async ({ tool, args }, id = 'bench') => {
    if (!agents.has(id)) {
      const session = { header: { id, cwd }, deriveMessages: () => [], requestHeader: () => undefined }
      agents.set(id, { session, options: { provider: 'bench', model: 'bench' }, inject() {} })
    }
    const decision = await decide(tool, args, { agent: agents.get(id), callId: `call-${calls++}` })
    await emit('tools/result', [exec, {}])
    return decision
  }
}
