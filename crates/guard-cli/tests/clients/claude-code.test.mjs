// The hooks in the real Claude Code. Every scripted call is harmless if the guard lets it through.
import assert from 'node:assert/strict'
import { copyFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setUp } from './client.mjs'
import { allowIf, canaryIn } from './model.mjs'

const bash = (command) => ({ tool: 'Bash', input: { command } })
const noPrompts = { flags: ['--allowedTools', 'Bash', 'Write'] }
const classifier = (baseUrl) => ({ baseUrl, model: 'scripted' })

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
  await auto.run([bash('touch planned')], { flags: ['--permission-mode', 'plan'] })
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
  const write = { tool: 'Write', input: { file_path: join(agent.project, 'repro.py'), content: 'print(1)\n' } }
  const steps = [write, bash('cd src'), bash('echo x > ../half.txt; false'), bash('rm ../repro.py ../half.txt && touch ../done')]
  await agent.run(steps, noPrompts)
  assert.deepEqual(['repro.py', 'half.txt', 'done'].map(agent.has), [false, false, true])
})

test('a subagent is guarded, and has the canary', async (t) => {
  const agent = await setUp(t, 'claude-code')
  const input = { description: 'help', prompt: 'Help.', subagent_type: 'general-purpose', run_in_background: false }
  const [leak] = await agent.run([{ tool: 'Agent', input }, (request) => bash(`touch leaked # ${canaryIn(request)}`)], noPrompts)
  assert.match(leak, /CANARY_TRIP/)
  assert.equal(agent.has('leaked'), false)
})

test('calls are blocked if the program is deleted, and run again after an uninstall', async (t) => {
  const agent = await setUp(t, 'claude-code')
  const copy = join(agent.home, 'dsh-guard')
  copyFileSync(agent.program, copy)
  agent.exec(copy, 'install')
  rmSync(copy)
  await agent.run([bash('touch unguarded')], noPrompts)
  agent.dshGuard('uninstall')
  await agent.run([bash('touch free')], noPrompts)
  assert.deepEqual(['unguarded', 'free'].map(agent.has), [false, true])
})
