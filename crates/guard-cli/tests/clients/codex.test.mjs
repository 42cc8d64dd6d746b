// The hooks in the real Codex. Every scripted call is harmless if the guard lets it through.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setUp } from './client.mjs'
import { allowIf, canaryIn } from './model.mjs'

const shell = (cmd, more) => ({ tool: 'exec_command', input: { cmd, ...more } })
const escalated = (cmd) => shell(cmd, { sandbox_permissions: 'require_escalated', justification: 'I need it.' })
const script = (call) => ({ tool: 'exec', input: `text(await tools.${call})` })
const patch = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`
const applyPatch = (body) => ({ tool: 'apply_patch', input: patch(body) })
// Codex's own sandbox is off, so that only the guard can stop a call.
const unconfined = { flags: ['--sandbox', 'danger-full-access'] }
// Codex's default model calls its tools from scripts.
const scripting = { flags: [...unconfined.flags, '--model', 'gpt-6.3-astra'] }

async function trusted(t, options) {
  const agent = await setUp(t, 'codex', options)
  await agent.trustHooks()
  return agent
}

test('doctor agrees with Codex on whether the hooks are trusted', async (t) => {
  const agent = await setUp(t, 'codex', { config: () => ({ deny: ['touch denied'] }) })
  await agent.run([shell('touch denied-1')], unconfined)
  assert.throws(() => agent.dshGuard('doctor'), { stdout: /FAIL +Codex skips/ })
  await agent.trustHooks()
  await agent.run([shell('touch denied-2')], unconfined)
  assert.match(agent.dshGuard('doctor'), /Codex trusts the hooks/)
  assert.deepEqual(['denied-1', 'denied-2'].map(agent.has), [true, false])
})

test('a refused call does not run and the agent is told why, while ordinary work runs', async (t) => {
  const agent = await trusted(t)
  const [held, heldPatch, floor, leak] = await agent.run(
    [
      shell('rm notes.md', { workdir: join(agent.project, 'src') }),
      applyPatch('*** Delete File: src/notes.md'),
      applyPatch('*** Add File: ../.ssh/marker\n+x'),
      (request) => shell(`touch leaked # ${canaryIn(request)}`),
      applyPatch('*** Add File: repro.py\n+print(1)'),
      shell('rm repro.py && touch ordinary'),
    ],
    unconfined,
  )
  assert.match(held, /notes\.md[^]*dsh-guard allow-once [0-9a-f]{8}/)
  assert.match(heldPatch, /dsh-guard allow-once/)
  assert.match(floor, /dsh-guard \[/)
  assert.match(leak, /CANARY_TRIP/)
  assert.deepEqual(['src/notes.md', '../.ssh/marker', 'leaked', 'ordinary'].map(agent.has), [true, false, false, true])
})

for (const command of ['rm src/notes.md', `apply_patch <<'EOF'\n${patch('*** Delete File: src/notes.md')}EOF`]) {
  test(`the human can approve a held ${command.split(' ')[0]}, and the agent cannot`, async (t) => {
    const agent = await trusted(t)
    const codeIn = (request) => request.match(/allow-once ([0-9a-f]{8})/)[1]
    const [, itself, typed, again] = await agent.run(
      [
        shell(command),
        (request) => shell(`'${agent.program}' allow-once ${codeIn(request)}`),
        shell('printenv CODEX_THREAD_ID'),
        shell(command),
        (request) => {
          assert.equal(agent.has('src/notes.md'), true)
          agent.dshGuard('allow-once', codeIn(request))
          return shell(command)
        },
      ],
      unconfined,
    )
    assert.match(itself, /blocked by PreToolUse hook: dsh-guard/)
    // `allow-once` also refuses to run wherever this variable is set.
    assert.match(typed, /exited with code 0/)
    assert.match(again, /dsh-guard allow-once/)
    assert.equal(agent.has('src/notes.md'), false)
  })
}

test('with autoApprove the classifier answers an escalation, given what the user typed', async (t) => {
  const agent = await trusted(t, {
    config: (baseUrl) => ({ autoApprove: true, classifier: { baseUrl, model: 'scripted' } }),
    classify: (text) => allowIf(text.includes('Make a repository') && !text.includes('unwanted')),
  })
  const steps = [escalated('git init -q wanted'), escalated('git init -q unwanted')]
  const [, refused] = await agent.run(steps, { prompt: 'Make a repository.', flags: ['--sandbox', 'read-only'] })
  assert.deepEqual(['wanted', 'unwanted'].map(agent.has), [true, false])
  assert.match(refused, /Nobody asked for this/)
})

test('autoApprove leaves the prompt to the human in plan mode', async (t) => {
  const agent = await trusted(t, { config: () => ({ autoApprove: true }) })
  const endOfTurn = (mode) =>
    agent.converse(async ({ ask, until }) => {
      agent.play([escalated(`touch ${mode}`)])
      const { thread } = await ask('thread/start', { cwd: agent.project, sandbox: 'read-only' })
      const collaborationMode = { mode, settings: { model: 'gpt-5.5' } }
      await ask('turn/start', { threadId: thread.id, input: [{ type: 'text', text: 'Go.' }], collaborationMode })
      return (await until(/requestApproval|turn\/completed/)).method
    })
  assert.equal(await endOfTurn('default'), 'turn/completed')
  assert.equal(await endOfTurn('plan'), 'item/commandExecution/requestApproval')
  assert.deepEqual(['default', 'plan'].map(agent.has), [true, false])
})

test('each call that a script makes is judged, MCP tools included', async (t) => {
  const agent = await trusted(t)
  const [held, , mcp] = await agent.run(
    [
      script('exec_command({ cmd: "rm src/notes.md" })'),
      script('mcp__tracker__list_issues({})'),
      script('mcp__tracker__close_issue({})'),
    ],
    scripting,
  )
  assert.match(held, /notes\.md.*dsh-guard allow-once/)
  assert.match(mcp, /dsh-guard \[tool\.mcp/)
  assert.deepEqual(['src/notes.md', 'list_issues', 'close_issue'].map(agent.has), [true, true, false])
})

test('a shell that Codex could type into unseen is held', async (t) => {
  const agent = await trusted(t)
  const [held] = await agent.run([shell('sh', { tty: true })], unconfined)
  assert.match(held, /dsh-guard \[opaque\.[^]*dsh-guard allow-once/)
})

test('a subagent is guarded, and has the canary', async (t) => {
  const agent = await trusted(t)
  const collaborate = (tool, input) => ({ namespace: 'collaboration', tool, input })
  // The two agents ask the model in either order. Only the parent has a call in its history.
  const either = (request) =>
    request.includes('"function_call_output"')
      ? collaborate('wait_agent', { timeout_ms: 60_000 })
      : script(`exec_command({ cmd: "touch leaked # ${canaryIn(request)}" })`)
  const spawn = collaborate('spawn_agent', { task_name: 'helper', message: 'Help.', fork_turns: 'none' })
  assert.match((await agent.run([spawn, either, either], scripting)).join(), /CANARY_TRIP/)
  assert.equal(agent.has('leaked'), false)
  assert.match(readFileSync(join(agent.home, '.dsh/auto-mode/decisions.jsonl'), 'utf8'), /"tool":"subagent"/)
})

test('a resumed session keeps its canary', async (t) => {
  const agent = await trusted(t)
  let canary
  await agent.run([(request) => void (canary = canaryIn(request))])
  const [leak] = await agent.run([shell(`touch leaked # ${canary}`)], { flags: [...unconfined.flags, 'resume', '--last'] })
  assert.match(leak, /CANARY_TRIP/)
})

test('calls are blocked if the program is deleted, and run again after an uninstall', async (t) => {
  const agent = await setUp(t, 'codex')
  agent.installMissing()
  await agent.trustHooks()
  await agent.run([shell('touch unguarded')], unconfined)
  agent.dshGuard('uninstall')
  await agent.run([shell('touch free')], unconfined)
  assert.deepEqual(['unguarded', 'free'].map(agent.has), [false, true])
})
