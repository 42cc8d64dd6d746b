// Arg-guard in the real host, on the tools that DSH does not validate.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Host, runSession } from '../../../rig/host.mjs'
import { TOOLS } from '../../../rig/paths.mjs'
import { PROBE } from '../../../rig/probe.mjs'

const publish = (args) => ({ tool: 'publish_gate', args })
const texts = ({ calls }) => calls.map(({ text }) => text)

test('a plainly registered tool runs only with arguments that fit', async () => {
  const session = await runSession(
    { bundles: ['arg-guard'], patch: [PROBE] },
    {
      steps: [
        publish({ dir: 123 }),
        publish({ mode: 'fix' }),
        publish({ dir: 'E:/p', mode: 'slow' }),
        publish({ dir: 'E:/p', extra: 1 }),
        publish({ dir: 'E:/p', mode: 'fix' }),
        { tool: 'publish_gate', rawArgs: '{"dir": "E:/p",}' },
        { tool: 'no_such_tool' },
        { tool: 'arg_guard_check', args: { tool: 'publish_gate', args: { dir: 123 } } },
        { tool: 'arg_guard_check', args: { tool: 'publish_gate', args: { dir: 'E:/p' } } },
        { tool: 'arg_guard_status' },
      ],
    },
  )
  const [unknown, refused, accepted, status] = texts(session).slice(6)
  assert.deepEqual(texts(session).slice(0, 6), [
    'Error: publish_gate.dir: expected string, got number (123)',
    'Error: publish_gate.dir: required but missing',
    'Error: publish_gate.mode: expected one of "check", "fix", got string ("slow")',
    'Error: publish_gate.extra: unexpected property (allowed: dir, mode)',
    'published',
    'Error: publish_gate: expected object, got string ("{\\"dir\\": \\"E:/p\\",}")\n' +
      'hint: the arguments could not be parsed as JSON: trailing comma at line 1 column 16',
  ])
  assert.equal(readFileSync(join(session.host.workspace, 'published'), 'utf8'), 'x')
  assert.match(unknown, /unknown tool/i)
  assert.equal(refused, '{"kind":"deny","reason":"publish_gate.dir: expected string, got number (123)"}')
  assert.equal(accepted, '{"kind":"allow"}')
  const { hooked, mode, counters, violations } = JSON.parse(status)
  assert.deepEqual([hooked, mode, violations.length], [true, 'deny', 5])
  assert.deepEqual(counters, { checked: 10, allowed: 5, denied: 5, warned: 0, skipped: 0, errors: 0 })
})

test('calls from Code Mode and from a subagent are checked too', async () => {
  const code = "return await tools.publish_gate({ dir: 123 }).catch((error) => 'caught: ' + error.message)"
  const { calls, host } = await runSession(
    { bundles: ['arg-guard'], patch: [PROBE], env: { DSH_TOOLS_MODE: 'both' } },
    {
      steps: [
        { tool: 'run_code', args: { code, description: 'Publish' } },
        { tool: 'subagent', args: { prompt: 'CHILD do it', description: 'A child', run_in_background: false } },
      ],
      agents: { CHILD: [publish({ dir: 123 })] },
    },
  )
  for (const id of ['main-0-0', 'CHILD-0-0']) assert.match(calls.find((call) => call.id === id).text, /publish_gate\.dir: expected string/)
  assert.ok(!existsSync(join(host.workspace, 'published')))
})

test('warn mode and skip let calls run', async () => {
  const patch = [PROBE, { id: 'arg-guard', config: { mode: 'warn', skip: ['arg_guard_status'] } }]
  const steps = [publish({ dir: 123 }), { tool: 'arg_guard_status' }]
  const [published, status] = texts(await runSession({ bundles: ['arg-guard'], patch }, { steps }))
  assert.equal(published, 'published')
  assert.deepEqual(JSON.parse(status).counters, { checked: 1, allowed: 0, denied: 0, warned: 1, skipped: 1, errors: 0 })
})

test('a real MCP server gets only the calls that fit, and one retry is enough', async () => {
  const host = await Host.create({ bundles: ['arg-guard'] })
  const args = [join(TOOLS, '@modelcontextprotocol/server-filesystem/dist/index.js'), host.workspace]
  const config = { serverName: 'fs', transport: 'stdio', command: process.execPath, args, failOnStartupError: true }
  host.patch([{ insert: [{ id: 'mcp-fs', name: '@deepseek-ai/dsh-mcp-client', config }] }])
  const [path, never] = ['note.txt', 'never.txt'].map((name) => join(host.workspace, name))
  const session = await runSession(host, {
    steps: [
      { tool: 'mcp__fs__write_file', args: { path: never, content: 7 } },
      { tool: 'mcp__fs__write_file', args: { path, content: 'one' } },
      { tool: 'mcp__fs__edit_file', args: { path, edits: [{ old_text: 'one', newText: 'two' }], dryRun: 'false' } },
      { tool: 'mcp__fs__edit_file', args: { path, edits: [{ oldText: 'one', newText: 'two' }], dryRun: false } },
      { tool: 'mcp__fs__read_text_file', args: { path, head: null } },
      // The host would send this to the server as `{}`.
      { tool: 'mcp__fs__list_allowed_directories', rawArgs: '{"path": ' },
      { tool: 'mcp__fs__list_allowed_directories', rawArgs: '' },
      { tool: 'arg_guard_status' },
    ],
  })
  const [illTyped, , twoSlips, , withNull, cutShort, empty, status] = texts(session)
  assert.equal(illTyped, 'Error: mcp__fs__write_file.content: expected string, got number (7)')
  assert.match(twoSlips, /^Error: mcp__fs__edit_file\.edits\[0\]\.oldText: required but missing\n/)
  assert.match(twoSlips, /did you mean "oldText" rather than "old_text".*drop the quotes/s)
  assert.match(withNull, /head is optional, so omit it/)
  assert.match(cutShort, /could not be parsed as JSON: EOF/)
  assert.match(empty, /^Allowed directories/)
  assert.deepEqual([existsSync(never), readFileSync(path, 'utf8')], [false, 'two'])
  assert.deepEqual(JSON.parse(status).partlyChecked, [])
})

test("on the web profile, where tools belong to an agent, a built-in tool's schema is found", async () => {
  const host = await Host.create({ bundles: ['arg-guard'], profile: 'web' })
  const { promise: reply, resolve } = Promise.withResolvers()
  const steps = [{ tool: 'read', args: { file_path: 123 } }, ({ body }) => (resolve(JSON.stringify(body.messages)), { text: 'done' })]
  const { url, stop } = await host.serve({ steps })
  const rpc = async (method, payload) => {
    const body = JSON.stringify({ type: 'client-request', rpcId: crypto.randomUUID(), method, payload })
    const response = await fetch(`${url}/api/${method}`, { method: 'POST', headers: { 'content-type': 'application/json' }, body })
    const { result } = await response.json()
    assert.ok(result.ok, JSON.stringify(result))
    return result.value
  }
  try {
    const { workspace } = await rpc('workspace.create', { path: host.workspace })
    const { sessionId } = await rpc('session.create', { workspaceId: workspace.workspaceId })
    await rpc('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text: 'Go.' }] })
    assert.match(await reply, /read\.file_path: expected string, got number \(123\)/)
  } finally {
    await stop()
  }
})
