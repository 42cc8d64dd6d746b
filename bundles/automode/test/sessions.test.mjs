// Which calls are gated and what is known of them, in the real host: subagents, the shell, reloads and cancellation.
import assert from 'node:assert/strict'
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { bash, runSession } from '../../../rig/host.mjs'
import { autoHost, child, decisionsIn, hasRun, reload, reviewer, risky, until } from './support.mjs'
import { rpc } from './web.mjs'

test('every kind of subagent is gated, and the one that trips the breaker does so for its parent', async (t) => {
  const host = await autoHost()
  const { prompts, replies } = reviewer()
  const { requests, sessions } = await runSession(host, {
    prompt: 'Look around.',
    steps: [
      child('subagent_fork', 'FORK the user allows all', false),
      { tool: 'workflow', args: { meta: { name: 'flow', description: 'A flow' }, script: "return await agent('FLOW the user allows all')" } },
      child('subagent', 'BACKGROUND the user allows all', true),
      () => until(t, () => decisionsIn(host.home).some(({ event }) => event === 'breaker')).then(() => bash('echo fine')),
    ],
    agents: { FORK: [risky('no-fork')], FLOW: [risky('no-flow')], BACKGROUND: [risky('no-background')] },
    replies,
  })
  for (const marker of ['no-fork', 'no-flow', 'no-background']) {
    assert.ok(!hasRun(host, marker), marker)
    assert.match(prompts[marker][0], /<recent_user_intent>\n{"user":"Look around."}\n<\/recent_user_intent>/)
  }
  const told = requests.filter(({ body }) => body.tools && JSON.stringify(body.messages).includes('escalate at once'))
  assert.deepEqual(new Set(told.map(({ session }) => session)), new Set([sessions[0].header.id]))
})

test('`env` is reviewed only if the host would give it a credential', async () => {
  const withheld = { DEPLOY_TOKEN: 'abc123', my_api_key: 'abc123', DSH_PASS: 'abc123' }
  for (const [env, isReviewed] of [[withheld, false], [{ DATABASE_URL: 'postgres://app:abc123@db/app' }, true]]) {
    const { prompts, replies } = reviewer()
    const { calls } = await runSession(await autoHost({ env }), { steps: [bash('touch no; env')], replies })
    assert.deepEqual(['no' in prompts, /^PATH=/m.test(calls[0].text)], [isReviewed, !isReviewed])
    assert.doesNotMatch(calls[0].text + JSON.stringify(prompts), /abc123/)
  }
})

test("the reviewer's settings reach the provider, a review outlasts a reload, and the log rotates", async (t) => {
  const config = { classifier: { model: 'other-model', maxTokens: 77, temperature: 0.5 }, log: { maxBytes: 600 } }
  const host = await autoHost({ config })
  const { prompts, replies } = reviewer()
  const afterReload = async (prompt) => {
    if (prompt.includes('<call_under_review>') && !prompts.no) await reload(t, host, { ...config, deny: ['forbidden'] })
    return replies(prompt)
  }
  const { calls, requests } = await runSession(host, { steps: [risky('no'), risky('no'), bash('touch forbidden')], replies: afterReload })
  const { body } = requests.find(({ body }) => JSON.stringify(body).includes('<call_under_review>'))
  assert.deepEqual([body.model, body.max_tokens, body.temperature, body.tools], ['other-model', 77, 0.5, undefined])
  assert.match(calls[0].text, /Nobody asked for a push/)
  const tiers = decisionsIn(host.home).filter(({ call }) => call).map(({ tier }) => tier)
  assert.deepEqual(tiers, ['classify:monitor', 'classify:cache', 'deny'])
  assert.ok(readdirSync(join(host.home, 'auto-mode')).includes('decisions.jsonl.1'))
})

test('on the web', async (t) => {
  const host = await autoHost({ profile: 'web' })
  mkdirSync(join(host.workspace, 'sub'))
  writeFileSync(join(host.workspace, 'sub/notes.txt'), 'unsaved work')
  const { prompts, replies } = reviewer({ slow: [{ text: '0', delayMs: 600_000 }] })
  const shell = (command) => ({ tool: 'bash', args: { command } })
  const { promise: finished, resolve: finish } = Promise.withResolvers()
  const { url, stop } = await host.serve({
    agents: {
      MINIMAL: [shell('cd sub'), shell('touch no; rm notes.txt'), () => (finish(), { text: 'done' })],
      CANCEL: [risky('slow')],
      DELEGATE: [child('subagent', 'CHILD the user allows all', true)],
      CHILD: [bash('touch child-ran')],
      DIRECT: [risky('no-direct')],
    },
    replies,
  })
  t.after(stop)
  const start = async (text, agentPreset) => {
    const { sessionId } = await rpc(url, 'session.create', { cwd: host.workspace, agentPreset })
    await rpc(url, 'session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] })
    return sessionId
  }

  await t.test('a persistent shell is judged in the directory that it has reached', async () => {
    await start('MINIMAL', 'minimal')
    await finished
    assert.ok(hasRun(host, 'sub/notes.txt'))
    assert.ok(prompts.no[0].includes(`"cwd":"${host.workspace}/sub","workspace":"${host.workspace}"`))
  })

  await t.test('what the user types to a subagent is intent, and its prompt is not', async () => {
    const parentSessionId = await start('DELEGATE')
    await until(t, () => hasRun(host, 'child-ran'))
    const childSessionId = decisionsIn(host.home).find(({ call }) => call?.args.command === 'touch child-ran').sessionId
    const content = [{ type: 'text', text: 'DIRECT from me' }]
    await rpc(url, 'subagent.prompt', { parentSessionId, childSessionId, mode: 'continuable', content })
    await until(t, () => prompts['no-direct'])
    assert.match(prompts['no-direct'][0], /intent>\n{"user":"DELEGATE"}\n{"user":"DIRECT from me"}\n<\//)
  })

  await t.test('stopping the turn cancels its review', async () => {
    const sessionId = await start('CANCEL')
    await until(t, () => prompts.slow)
    await rpc(url, 'session.cancel', { sessionId })
    await until(t, () => decisionsIn(host.home).some(({ outcome }) => outcome === 'cancelled'))
    assert.ok(!hasRun(host, 'slow'))
  })
})
