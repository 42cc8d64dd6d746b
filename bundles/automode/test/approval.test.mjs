// The human, the breaker and other plugins, in the real host.
import assert from 'node:assert/strict'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { bash, runSession } from '../../../rig/host.mjs'
import { ESCALATION, autoHost, child, decisionsIn, finder, hasRun, reload, reviewer, risky } from './support.mjs'

const human = (...answers) => ({ insert: [{ id: 'human', name: join(import.meta.dirname, 'human.mjs'), config: { answers } }] })
const questionsIn = (host) => readFileSync(join(host.workspace, 'asked'), 'utf8').trim().split('\n')

test('the breaker trips, survives a reload, and only a real decision resets it', async (t) => {
  const answers = human('cancelled', 'unavailable', 'allowed-once')
  const host = await autoHost({ config: { deny: ['forbidden'] }, rows: [answers] })
  const { prompts, replies } = reviewer()
  const { calls, requests } = await runSession(host, {
    steps: [
      risky('no'), risky('no'), risky('no'),
      () => reload(t, host, { deny: ['forbidden', 'banned'] }, [answers]).then(() => bash('touch banned')),
      bash('touch forbidden'),
      bash('echo fine'),
      child('subagent', 'CHILD go on', false),
      risky('yes-cancelled'),
      risky('yes-unanswered'),
      bash(`touch ${join(host.user, 'by-human')}`, ESCALATION),
      risky('yes-resumed'),
    ],
    agents: { CHILD: [risky('yes-child')] },
    replies,
  })
  const call = finder(calls)

  await t.test('cached refusals count, and the agent is told to escalate at once', () => {
    const turns = requests.filter(({ body }) => body.tools).map(({ body }) => JSON.stringify(body.messages))
    assert.deepEqual(turns.slice(2, 4).map((turn) => turn.includes('escalate at once')), [false, true])
  })

  await t.test('while it is tripped, the reloaded floor holds and safe calls run', () => {
    assert.deepEqual([hasRun(host, 'banned'), hasRun(host, 'forbidden'), call('echo fine').isError], [false, false, false])
  })

  await t.test('reviews go to the human, who is asked once for a call and its escalation', () => {
    assert.deepEqual(Object.keys(prompts), ['no', 'yes-resumed'])
    assert.equal(questionsIn(host).length, 3)
    assert.match(questionsIn(host)[2], /danger-full-access.*paused/)
    assert.ok(existsSync(join(host.user, 'by-human')) && !hasRun(host, 'yes-cancelled') && !hasRun(host, 'yes-unanswered'))
  })

  await t.test('a subagent, which cannot ask, is not told that the user refused', () => {
    assert.match(call('yes-child').text, /paused.*no subagent/)
  })

  await t.test('with nobody to ask, the agent is told why a human was needed', () => {
    assert.match(call('yes-unanswered').text, /needs a human because auto mode is paused.*nobody is there to answer/)
  })

  await t.test('the decision resumes auto mode', () => {
    assert.ok(hasRun(host, 'yes-resumed'))
    const events = decisionsIn(host.home).map(({ event }) => event)
    assert.deepEqual(events.filter((event) => ['breaker', 'resume'].includes(event)), ['breaker', 'resume'])
  })
})

test('what the reviewer cannot decide goes to the human, and other plugins cannot skip the gate', async (t) => {
  const config = { failClosed: false, deny: ['forbidden'], breakerConsecutive: 9 }
  const host = await autoHost({ config, rows: [human('allowed-once', 'rejected')] })
  const { prompts, replies } = reviewer({ down: [{ status: 500 }] })
  const { calls } = await runSession(host, {
    steps: [
      risky('down'),
      bash(`touch yes-long; ${'true; '.repeat(1000)}git push no-such-remote`),
      risky('no-other-allows'),
      bash('touch forbidden-other-jumps'),
      risky('yes-other-jumps'),
      bash('touch plain-other-jumps'),
      bash('touch forbidden-other-is-mute'),
      risky('no-other-is-mute'),
      bash('touch yes-other-asks; make -v'),
      bash('touch no-other-asks; make -v'),
    ],
    replies,
  })
  const call = finder(calls)

  await t.test('an outage with failClosed off, and a call that does not fit', () => {
    assert.deepEqual([hasRun(host, 'down'), hasRun(host, 'yes-long'), prompts['yes-long']], [true, false, undefined])
    assert.deepEqual(questionsIn(host).map((question) => question.match(/outage|maxArgsChars/)?.[0]), ['outage', 'maxArgsChars'])
    assert.ok(decisionsIn(host.home).some(({ event }) => event === 'pre-execute-fail-open'))
  })

  await t.test("another plugin's allow skips neither the review nor the floor", () => {
    const markers = ['no-other-allows', 'forbidden-other-jumps', 'yes-other-jumps', 'plain-other-jumps']
    assert.deepEqual(markers.map((marker) => hasRun(host, marker)), [false, false, false, true])
    assert.match(call('yes-other-jumps').text, /another plugin/)
  })

  await t.test('nor does a denial with no reason, for which the host runs the tool', () => {
    assert.ok(!hasRun(host, 'forbidden-other-is-mute') && !hasRun(host, 'no-other-is-mute'))
    assert.match(call('no-other-is-mute').text, /another plugin/)
  })

  await t.test("another plugin's question goes to the reviewer", () => {
    assert.deepEqual([hasRun(host, 'yes-other-asks'), hasRun(host, 'no-other-asks')], [true, false])
    assert.match(call('no-other-asks').text, /automated reviewer refused/)
  })
})

test('with preExecuteGate off only escalations are reviewed, and a log that cannot be written is reported', async () => {
  const host = await autoHost({ config: { preExecuteGate: false, deny: ['forbidden'] } })
  writeFileSync(join(host.home, 'auto-mode'), 'a file in the way')
  const { prompts, replies } = reviewer()
  const steps = [risky('no-sandboxed'), risky('no-escalated', ESCALATION), bash('touch forbidden')]
  const { stderr } = await runSession(host, { steps, replies })
  assert.deepEqual(['no-sandboxed', 'no-escalated', 'forbidden'].map((marker) => hasRun(host, marker)), [true, false, false])
  assert.deepEqual(Object.keys(prompts), ['no-escalated'])
  assert.equal(stderr.match(/audit log .* cannot be written/g).length, 1)
})

test('with a bad config the host starts, names the key, and denies the calls of auto mode', async () => {
  const host = await autoHost({ config: { classifier: { modle: 'x' } } })
  const { calls, stderr } = await runSession(host, { steps: [bash('touch ran')] })
  for (const text of [stderr, calls[0].text]) assert.match(text, /could not start.*unknown field `modle`/)
  assert.ok(!hasRun(host, 'ran'))
})
