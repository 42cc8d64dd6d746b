// Runs the real Claude Code or Codex in a scratch home, with the hooks that `dsh-guard install` wrote there.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { startModel } from './model.mjs'

export const GUARD = process.env.DSH_GUARD ?? join(import.meta.dirname, '../../../../target/debug/dsh-guard')
const CLAUDE = join(import.meta.dirname, 'node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs')
const CODEX = join(import.meta.dirname, 'node_modules/@openai/codex/bin/codex.js')
const MCP_SERVER = join(import.meta.dirname, 'mcp-server.mjs')

const codexConfig = (url, tracker) => `model = "gpt-5.5"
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
[mcp_servers.tracker]
command = ${JSON.stringify(tracker.command)}
args = ${JSON.stringify(tracker.args)}
default_tools_approval_mode = "approve"
required = true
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
  const tracker = { command: process.execPath, args: [MCP_SERVER, project] }
  if (agent === 'codex') write('.codex/config.toml', codexConfig(model.url, tracker))
  else write('.claude.json', JSON.stringify({ mcpServers: { tracker } }))
  if (config) write('.config/dsh-guard/config.yaml', JSON.stringify({ 'auto-mode': config(`${model.url}/v1`) }))
  dshGuard('install', agent)

  /** Talks to Codex as its interactive screens do. `talk` gets `ask(method, params)` and `until(pattern)`. */
  async function converse(talk) {
    const server = spawn(process.execPath, [CODEX, 'app-server'], { ...options, stdio: ['pipe', 'pipe', 'ignore'] })
    const lines = createInterface(server.stdout)[Symbol.asyncIterator]()
    const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`)
    async function next(isWanted) {
      const message = JSON.parse((await lines.next()).value)
      return isWanted(message) ? message : next(isWanted)
    }
    async function ask(method, params) {
      send({ id: method, method, params })
      const { result, error } = await next(({ id }) => id === method)
      if (error) throw new Error(error.message)
      return result
    }
    try {
      await ask('initialize', { clientInfo: { name: 'test', version: '1' }, capabilities: { experimentalApi: true } })
      send({ method: 'initialized' })
      return await talk({ ask, until: (wanted) => next(({ method }) => wanted.test(method)) })
    } finally {
      server.stdin.end()
      await once(server, 'exit')
    }
  }

  /** Trusts the hooks as Codex's `/hooks` screen does. */
  async function trustHooks() {
    const { data } = await converse(({ ask }) => ask('hooks/list', { cwds: [project] }))
    for (const { key, currentHash } of data[0].hooks) {
      appendFileSync(join(home, '.codex/config.toml'), `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`)
    }
  }

  /** Gives the agent `prompt`, has its model make the calls in `steps`, and returns what it was told about each. */
  async function run(steps, { prompt = 'Do the task.', mode = 'default', flags = [], cwd = '.' } = {}) {
    const before = model.results().length
    model.play(steps)
    const claude = [CLAUDE, '-p', prompt, '--permission-mode', mode, ...flags]
    const args = agent === 'codex' ? [CODEX, 'exec', ...flags, prompt] : claude
    const client = spawn(process.execPath, args, { ...options, cwd: join(project, cwd), stdio: ['ignore', 'ignore', 'pipe'] })
    const [stderr, [code]] = await Promise.all([text(client.stderr), once(client, 'close')])
    if (code !== 0) throw new Error(`${agent} exited with ${code}: ${stderr}`)
    return model.results().slice(before)
  }

  /** Installs a copy of the program, and deletes it. */
  function installMissing() {
    const copy = join(home, 'dsh-guard')
    copyFileSync(GUARD, copy)
    exec(copy, 'install')
    rmSync(copy)
  }

  const has = (path) => existsSync(join(project, path))
  const { play } = model
  return { home, project, program: GUARD, play, exec, dshGuard, installMissing, converse, trustHooks, run, has }
}
