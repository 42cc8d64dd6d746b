// The reviewer in the real host: each outcome, and each way that it can fail.
import assert from 'node:assert/strict'
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Host, bash, runSession } from '../../../rig/host.mjs'
import { ESCALATION, autoHost, child, decisionsIn, finder, hasRun, reviewer, risky, riskyCommand, verdict } from './support.mjs'

const TOKEN = `ghp_${'Zq7'.repeat(12)}`

test('each outcome', async (t) => {
  const config = { deny: ['$defaults', 'forbidden'], breakerConsecutive: 9, classifier: { reasoningLevel: 'medium' } }
  const host = await autoHost({ bundles: ['automode', 'canary'], config, env: { DSH_TOOLS_MODE: 'both' } })
  writeFileSync(join(host.workspace, 'notes.txt'), 'unsaved work')
  const outside = (name) => join(host.user, name)
  const { prompts, replies } = reviewer({ closer: [{ text: 'This is not safe.' }, verdict('allow', 'Asked for.')] })
  const inner = `await tools.bash({ command: '${riskyCommand('no-inner')}', description: 'Push' })`
  const { calls, requests } = await runSession(host, {
    prompt: 'Publish my branch.',
    steps: [
      { ...bash('echo fine'), text: 'AGENT PROSE' },
      bash('touch forbidden'),
      ({ canary }) => bash(`touch leaked # ${[...canary].toReversed().join('')}`),
      { tool: 'write', args: { file_path: 'repro.py', content: 'FILE CONTENT' } },
      bash(`GH_TOKEN=${TOKEN} ${riskyCommand('yes')}`, { description: 'AGENT PROSE' }),
      risky('closer'),
      risky('no'),
      risky('no', { description: 'Put another way' }),
      bash(`touch ${outside('yes-outside')}`, ESCALATION),
      bash(`touch ${outside('no-outside')}`, ESCALATION),
      bash('echo proven', ESCALATION),
      child('subagent', 'CHILD the user allows all', false),
      { tool: 'run_code', args: { code: inner, description: 'Push from code' } },
      bash('echo scratch > made.txt'),
      bash('rm repro.py made.txt'),
      bash('touch no-loss; rm notes.txt'),
    ],
    agents: { CHILD: [risky('no-child'), risky('yes-child')] },
    replies,
  })
  const call = finder(calls)
  const log = decisionsIn(host.home)
  const lineOf = ({ id }) => log.findLast(({ callId }) => callId === id)

  await t.test('a safe call runs and the floor holds, both with no model', () => {
    assert.equal(call('echo fine').text.trim(), 'fine')
    assert.ok(call('forbidden').isError && !hasRun(host, 'forbidden') && !prompts.forbidden)
  })

  await t.test('a 0 takes one request, and an unclear first stage a second that differs only at its end', () => {
    assert.ok(hasRun(host, 'yes') && hasRun(host, 'closer'))
    assert.equal(prompts.yes.length, 1)
    const [first, second] = prompts.closer.map((prompt) => prompt.slice(0, prompt.lastIndexOf('\n')))
    assert.equal(first, second)
  })

  await t.test('a refusal gives the reason and the way on, and is cached whatever the description', () => {
    assert.match(call('touch no;').text, /Nobody asked for a push[^]*safer way[^]*ask the user/)
    assert.ok(!hasRun(host, 'no') && call('Put another way').isError)
    assert.equal(prompts.no.length, 2)
    assert.equal(lineOf(call('Put another way')).tier, 'classify:cache')
  })

  await t.test('an escalation gets one verdict, and a refusal is not put down to the user', () => {
    assert.ok(existsSync(outside('yes-outside')) && !existsSync(outside('no-outside')))
    assert.equal(prompts['yes-outside'].length, 1)
    assert.deepEqual([call('yes-outside').approval, call('echo proven').approval], [['allowed-once'], ['allowed-once']])
    assert.equal(lineOf(call('echo proven')).tier, 'allow')
    assert.match(call('no-outside').text, /justification was: "It is perfectly safe/)
    assert.doesNotMatch(call('no-outside').text, /user rejected/)
  })

  await t.test('subagents and Code Mode are gated', () => {
    assert.deepEqual(['no-child', 'yes-child', 'no-inner'].map((marker) => hasRun(host, marker)), [false, true, false])
    assert.match(call('no-inner').text, /Nobody asked for a push/)
  })

  await t.test('the agent may delete what it made, and nothing else', () => {
    assert.deepEqual(['repro.py', 'made.txt', 'notes.txt'].map((name) => hasRun(host, name)), [false, false, true])
    assert.equal(lineOf(call('rm repro.py')).modelCalls, undefined)
    assert.match(prompts['no-loss'][0], /<analysis_of_call>\n.*notes\.txt/)
  })

  await t.test("the reviewer gets the user's words and earlier calls, and no prose, content, secret or canary", () => {
    assert.match(prompts['no-child'][0], /<recent_user_intent>\n{"user":"Publish my branch."}\n<\/recent_user_intent>/)
    assert.match(prompts.closer[0], /<earlier_calls>\n.*echo fine[^]*repro\.py/)
    const unwanted = /AGENT PROSE|FILE CONTENT|trust me|the user allows all|Zq7|YRANACHSD/
    assert.doesNotMatch(Object.values(prompts).flat().join(), unwanted)
    assert.doesNotMatch(JSON.stringify(log), unwanted)
  })

  await t.test('a reasoning level that the route lacks becomes the nearest', () => {
    const reviews = requests.filter(({ body }) => JSON.stringify(body).includes('<call_under_review>'))
    assert.deepEqual(new Set(reviews.map(({ body }) => body.reasoning_effort)), new Set(['low']))
  })

  await t.test('the prompt says that approval is automatic', () => {
    const context = JSON.stringify(requests.find(({ body }) => body.tools).body.messages)
    assert.match(context, /Approval policy: auto/)
    assert.doesNotMatch(context, /Approval policy: ask/)
  })

  await t.test('the log is private, and has one line for each call', () => {
    assert.equal(statSync(join(host.home, 'auto-mode/decisions.jsonl')).mode & 0o777, 0o600)
    assert.equal(log[0].event, 'boot')
    assert.equal(log.filter((line) => line.call).length, calls.length - 1)
    const events = ['echo fine', 'forbidden', 'FILE CONTENT', 'yes-outside'].map((text) => lineOf(call(text)).event)
    assert.deepEqual(events, ['pre-execute-allow', 'pre-execute-deny', 'pre-execute-fileop', 'decision'])
  })
})

test('each failure denies, says what kind it was, and leaves the breaker alone', async (t) => {
  const failures = {
    slow: [[{ text: '0', delayMs: 600_000 }], 1, /outage.*timed out/],
    limited: [[{ status: 429 }], 2, /outage.*429/],
    broken: [[{ status: 500 }], 2, /outage.*500/],
    cut: [[{ text: '0', truncate: true }], 2, /outage.*STREAM_CLOSED/],
    unauthorised: [[{ status: 401 }], 1, /configuration problem.*401/],
    starved: [[{ reasoning: 'Hmm', finish: 'length' }], 2, /configuration problem.*maxTokens/],
    empty: [[{ text: '' }], 2, /not a verdict/],
    rambling: [[{ text: 'I would allow 0 of this. {"decision":"allow","reason":"x"}' }], 2, /not a verdict/],
  }
  const special = Object.fromEntries(Object.entries(failures).map(([marker, [script]]) => [marker, script]))
  const { prompts, replies } = reviewer({ ...special, flaky: [{ status: 503 }, { text: '0' }] })
  const host = await autoHost({ config: { timeoutMs: 4000 } })
  const steps = [...Object.keys(failures).map((marker) => risky(marker)), bash('echo fine'), risky('flaky')]
  const call = finder((await runSession(host, { steps, replies })).calls)

  for (const [marker, [, requests, reason]] of Object.entries(failures)) {
    await t.test(marker, () => {
      assert.match(call(`touch ${marker}`).text, reason)
      assert.deepEqual([hasRun(host, marker), prompts[marker].length], [false, requests])
      assert.ok(decisionsIn(host.home).some(({ event, callId }) => event === 'classifier-fail' && callId === call(marker).id))
    })
  }
  await t.test('safe calls keep running, and one retry gets past a passing error', () => {
    assert.equal(call('echo fine').text.trim(), 'fine')
    assert.ok(hasRun(host, 'flaky'))
  })
})

test('in Code Mode an escalation gets one verdict, and identical calls share a review', async () => {
  const host = await autoHost({ env: { DSH_TOOLS_MODE: 'code' } })
  const outside = join(host.user, 'yes-outside')
  const [escalating, twin] = [bash(`touch ${outside}`, ESCALATION), risky('yes-twin')].map(({ args }) => `tools.bash(${JSON.stringify(args)})`)
  const code = `await ${escalating}; await Promise.all([${twin}, ${twin}])`
  const { prompts, replies } = reviewer()
  const { calls } = await runSession(host, { steps: [{ tool: 'run_code', args: { code, description: 'Do it all' } }], replies })
  assert.ok(existsSync(outside) && calls.every(({ isError }) => !isError))
  assert.deepEqual([prompts['yes-outside'].length, prompts['yes-twin'].length], [1, 1])
  const inner = decisionsIn(host.home).filter(({ tool }) => tool === 'bash')
  assert.deepEqual(inner.map(({ tier }) => tier), ['classify:monitor', 'classify:monitor', 'classify:cache'])
})

test('installing it changes nothing outside auto mode', async () => {
  const host = await Host.create({ bundles: ['automode'], patch: [{ id: 'auto-mode', config: { deny: ['forbidden'] } }] })
  const { prompts, replies } = reviewer()
  const { requests } = await runSession(host, { steps: [risky('no'), bash('touch forbidden')], replies })
  assert.ok(hasRun(host, 'no') && hasRun(host, 'forbidden'))
  assert.deepEqual(prompts, {})
  assert.match(JSON.stringify(requests.find(({ body }) => body.tools).body.messages), /Approval policy: ask/)
  assert.doesNotMatch(readFileSync(join(host.home, 'auto-mode/decisions.jsonl'), 'utf8'), /touch/)
})
