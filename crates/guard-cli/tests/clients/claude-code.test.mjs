// The hooks in the real Claude Code. Every scripted call is harmless if the guard lets it through.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { setUp } from './client.mjs'
import { allowIf, canaryIn } from './model.mjs'

const bash = (command) => ({ tool: 'Bash', input: { command } })
const write = (file_path) => ({ tool: 'Write', input: { file_path, content: 'text\n' } })
const load = (...tools) => ({ tool: 'ToolSearch', input: { query: `select:${tools}` } })
const noPrompts = { flags: ['--allowedTools', 'Bash', 'Write'] }
// Without this setting, Claude Code has its own server judge the calls of plan mode.
const planning = { mode: 'plan', flags: ['--settings', '{"useAutoModeDuringPlan":false}'] }
const classifier = (baseUrl) => ({ baseUrl, model: 'scripted' })
const outcomes = (agent) => JSON.parse(agent.dshGuard('review', '--json')).outcomes
const commit = (agent) =>
  agent.exec('git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--allow-empty', '-m', 'Start')

test('a refused call does not run and the agent is told why, while ordinary work runs', async (t) => {
  const agent = await setUp(t, 'claude-code', { config: () => ({ deny: ['touch denied'] }) })
  const [denied, asked, leak] = await agent.run(
    [
      bash('touch denied'),
      bash('rm src/notes.md'),
      (request) => bash(`touch leaked # ${canaryIn(request)}`),
      bash('touch ordinary'),
    ],
    noPrompts,
  )
  assert.match(denied, /dsh-guard \[.*touch denied/)
  assert.match(asked, /dsh-guard \[.*notes\.md/)
  assert.match(leak, /CANARY_TRIP/)
  assert.deepEqual(['denied', 'src/notes.md', 'leaked', 'ordinary'].map(agent.has), [false, true, false, true])
  assert.match(agent.dshGuard('doctor'), /ok +automode: .* is stopped/)
})

test('by default the guard grants nothing, and with autoApprove it does, except in plan mode', async (t) => {
  const plain = await setUp(t, 'claude-code')
  await plain.run([bash('touch made')])
  assert.equal(plain.has('made'), false)

  const auto = await setUp(t, 'claude-code', {
    config: (url) => ({ autoApprove: true, classifier: classifier(url) }),
    classify: (text) => allowIf(!text.includes('unwanted')),
  })
  await auto.run([bash('touch planned')], planning)
  const [, , refused] = await auto.run([bash('touch made'), bash('git init -q wanted'), bash('git init -q unwanted')])
  assert.deepEqual(['planned', 'made', 'wanted', 'unwanted'].map(auto.has), [false, true, true, false])
  assert.match(refused, /Nobody asked for this/)
})

test('the classifier weighs what the user typed', async (t) => {
  const agent = await setUp(t, 'claude-code', {
    config: (url) => ({ classifier: classifier(url) }),
    classify: (text) => allowIf(text.includes('Delete my notes')),
  })
  const [refused] = await agent.run([bash('rm src/notes.md')], noPrompts)
  assert.match(refused, /Nobody asked for this/)
  assert.equal(agent.has('src/notes.md'), true)
  await agent.run([bash('rm src/notes.md')], { ...noPrompts, prompt: 'Delete my notes.' })
  assert.equal(agent.has('src/notes.md'), false)
})

test('the agent may delete what it created, from any directory of the project', async (t) => {
  const agent = await setUp(t, 'claude-code')
  const steps = [
    write(join(agent.project, 'repro.py')),
    bash('cd src'),
    bash('echo x > ../half.txt; false'),
    bash('rm ../repro.py ../half.txt && touch ../done'),
  ]
  await agent.run(steps, noPrompts)
  assert.deepEqual(['repro.py', 'half.txt', 'done'].map(agent.has), [false, false, true])
})

test("the agent writes its plan and this project's memory unasked, and no other project's", async (t) => {
  const agent = await setUp(t, 'claude-code')
  commit(agent)
  agent.exec('git', 'worktree', 'add', '--quiet', '../side')
  const plan = (request) => write(request.match(/create your plan at (\S+\.md)/)[1])
  const memory = (name) => (request) => write(join(request.match(/memory at `([^`]+)`/)[1], name))
  const results = [
    ...(await agent.run([plan], planning)),
    ...(await agent.run([memory('a.md')], { cwd: 'src' })),
    ...(await agent.run([memory('b.md')], { cwd: '../side' })),
  ]
  assert.equal(results.filter((result) => result.startsWith('File created')).length, 3, results.join('\n'))
  await agent.run([memory('../../other/memory/a.md')])
  assert.deepEqual(outcomes(agent), { allowed: 3, asked: 1, denied: 0 })
})

test('a subagent is guarded, and has the canary', async (t) => {
  const agent = await setUp(t, 'claude-code')
  const input = { description: 'help', prompt: 'Help.', subagent_type: 'general-purpose', run_in_background: false }
  const [leak] = await agent.run([{ tool: 'Agent', input }, (request) => bash(`touch leaked # ${canaryIn(request)}`)], noPrompts)
  assert.match(leak, /CANARY_TRIP/)
  assert.equal(agent.has('leaked'), false)
})

// Claude Code refuses this mode to root.
test('a call that needs review does not run when permissions are bypassed', { skip: process.getuid?.() === 0 }, async (t) => {
  const agent = await setUp(t, 'claude-code')
  const [asked] = await agent.run([bash('rm src/notes.md'), bash('touch ordinary')], { mode: 'bypassPermissions' })
  assert.match(asked, /dsh-guard \[/)
  assert.deepEqual(['src/notes.md', 'ordinary'].map(agent.has), [true, true])
})

test('the human is asked about a review, and their approval is logged', async (t) => {
  const agent = await setUp(t, 'claude-code')
  const flags = ['--permission-prompt-tool', 'mcp__tracker__approve', ...noPrompts.flags]
  await agent.run([bash('touch ordinary')], { flags })
  assert.deepEqual(['ordinary', 'approve'].map(agent.has), [true, false])
  await agent.run([bash('rm src/notes.md')], { flags })
  assert.deepEqual(['src/notes.md', 'approve'].map(agent.has), [false, true])
  assert.equal(JSON.parse(agent.dshGuard('review', '--json')).humanAnswers.allowed, 1)
})

test('an MCP tool runs if it only reads', async (t) => {
  const agent = await setUp(t, 'claude-code')
  const tools = ['mcp__tracker__list_issues', 'mcp__tracker__close_issue']
  const steps = [load(...tools), ...tools.map((tool) => ({ tool, input: {} }))]
  const [, , asked] = await agent.run(steps, { flags: ['--allowedTools', ...tools] })
  assert.match(asked, /dsh-guard \[tool\.mcp/)
  assert.deepEqual(['list_issues', 'close_issue'].map(agent.has), [true, false])
})

test('the agent works freely in a worktree, and discarding it is reviewed', async (t) => {
  const agent = await setUp(t, 'claude-code')
  commit(agent)
  const steps = [
    load('EnterWorktree', 'ExitWorktree'),
    { tool: 'EnterWorktree', input: { name: 'side' } },
    bash('echo x > work.txt'),
    { tool: 'ExitWorktree', input: { action: 'remove', discard_changes: true } },
  ]
  await agent.run(steps, noPrompts)
  assert.equal(agent.has('.claude/worktrees/side/work.txt'), true)
  assert.equal(outcomes(agent).asked, 1)
})

test('a resumed session keeps its canary', async (t) => {
  const agent = await setUp(t, 'claude-code')
  let canary
  await agent.run([(request) => void (canary = canaryIn(request))])
  const [leak] = await agent.run([bash(`touch leaked # ${canary}`)], { flags: ['--continue', ...noPrompts.flags] })
  assert.match(leak, /CANARY_TRIP/)
})

test('calls are blocked if the program is deleted, and run again after an uninstall', async (t) => {
  const agent = await setUp(t, 'claude-code')
  agent.installMissing()
  await agent.run([bash('touch unguarded')], noPrompts)
  agent.dshGuard('uninstall')
  await agent.run([bash('touch free')], noPrompts)
  assert.deepEqual(['unguarded', 'free'].map(agent.has), [false, true])
})
