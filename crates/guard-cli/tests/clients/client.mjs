// Runs the real Claude Code or Codex in a scratch home, with the hooks that `dsh-guard install` wrote there.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { startModel } from './model.mjs'

const GUARD = process.env.DSH_GUARD ?? join(import.meta.dirname, '../../../../target/debug/dsh-guard')
const CLAUDE = join(import.meta.dirname, 'node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs')
const CODEX = join(import.meta.dirname, 'node_modules/@openai/codex/bin/codex.js')

const codexConfig = (url) => `model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "on-request"
check_for_update_on_startup = false
chatgpt_base_url = "${url}"
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`

/**
 * Sets up a home with a git project and the guard installed for `agent`, and removes it when the test ends.
 * `config(url)` gives the guard's `auto-mode` section, and `classify(text)` the classifier's replies.
 */
export async function setUp(test, agent, { config, classify } = {}) {
  // Not in the temp directory: the policy trusts that one.
  const cache = join(homedir(), '.cache')
  mkdirSync(cache, { recursive: true })
  const home = mkdtempSync(join(cache, 'dsh-guard-client-'))
  const project = join(home, 'app')
  const model = await startModel(classify)
  test.after(() => {
    model.close()
    rmSync(home, { recursive: true, force: true, maxRetries: 5 })
  })

  const env = {
    HOME: home,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    // Whatever else a client tries to reach ends at the scripted model, which refuses it.
    HTTP_PROXY: model.url,
    HTTPS_PROXY: model.url,
    NO_PROXY: '127.0.0.1',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'made-up',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    SCRIPTED_KEY: 'made-up',
  }
  const options = { cwd: project, env, timeout: 120_000 }
  const write = (path, content) => {
    mkdirSync(dirname(join(home, path)), { recursive: true })
    writeFileSync(join(home, path), content)
  }
  const exec = (program, ...args) => execFileSync(program, args, { ...options, encoding: 'utf8' })
  const dshGuard = (...args) => exec(GUARD, ...args)

  write('app/src/notes.md', 'never committed\n')
  exec('git', 'init', '--quiet')
  if (agent === 'codex') write('.codex/config.toml', codexConfig(model.url))
  if (config) write('.config/dsh-guard/config.yaml', JSON.stringify({ 'auto-mode': config(`${model.url}/v1`) }))
  dshGuard('install', agent)

  /** Asks Codex for its hooks, and trusts them as its `/hooks` screen does. */
  async function trustHooks() {
    const server = spawn(process.execPath, [CODEX, 'app-server'], { ...options, stdio: ['pipe', 'pipe', 'ignore'] })
    const requests = [
      { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
      { method: 'initialized' },
      { id: 2, method: 'hooks/list', params: { cwds: [project] } },
    ]
    server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(''))
    for await (const line of createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line)
      if (id !== 2) continue
      for (const { key, currentHash } of result.data[0].hooks) {
        appendFileSync(join(home, '.codex/config.toml'), `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`)
      }
      server.stdin.end()
    }
  }

  /** Gives the agent `prompt`, has its model make the calls in `steps`, and returns what it was told about each. */
  async function run(steps, { prompt = 'Do the task.', flags = [] } = {}) {
    const before = model.results().length
    model.play(steps)
    const args = agent === 'codex' ? [CODEX, 'exec', ...flags, prompt] : [CLAUDE, '-p', prompt, ...flags]
    const client = spawn(process.execPath, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] })
    const [stderr, [code]] = await Promise.all([text(client.stderr), once(client, 'close')])
    if (code !== 0) throw new Error(`${agent} exited with ${code}: ${stderr}`)
    return model.results().slice(before)
  }

  const has = (path) => existsSync(join(project, path))
  return { home, project, program: GUARD, exec, dshGuard, trustHooks, run, has }
}
