// The options in the real host, written as a user writes them.
import assert from 'node:assert/strict'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { autoByDefault, bash, runSession } from '../../../rig/host.mjs'
import { ESCALATION, autoHost, decisionsIn, hasRun, reviewer, risky } from './support.mjs'

/** Every option of `@log.li/dsh-automode`. In YAML, where a bare `off` could be read as false. */
const EVERY_OPTION = String.raw`
- id: auto-mode
  config:
    deny: [exfiltrat, 'touch\s+[^|]*(?<!un)wanted']
    allow: ['touch yes-*', 'git push no-such-remote listed*']
    readOnlyTools: [read, glob, grep, list, search]
    allowPaths: ['~/Documents/']
    allowInsideWorkingDirectory: false
    classifier:
      provider: ''
      model: ''
      maxTranscriptMessages: 3
      maxTokens: 2048
      temperature: 0
      reasoningLevel: off
    rules:
      deny: ['$defaults', 'Anything about billing.']
      allow: ['Pushes on Fridays.']
      environment: ['$defaults', 'The bucket s3://acme is ours.']
    failClosed: true
    preExecuteGate: true
    timeoutMs: 45000
    classifyContextChars: 6000
    maxArgsChars: 4000
    breakerConsecutive: 9
    breakerTotal: 2
`

test("a row with each of the original's options", async (t) => {
  const host = await autoHost()
  host.patch(`- ${JSON.stringify(autoByDefault()[0])}${EVERY_OPTION}`)
  const trusted = join(host.user, 'Documents/note.md')
  mkdirSync(join(host.user, 'Documents'))
  const write = (file_path, more) => ({ tool: 'write', args: { file_path, content: 'How to stop exfiltration.', ...more } })
  const { prompts, replies } = reviewer()
  const steps = [
    bash('touch WANTED'),
    bash('touch yes-listed; git push no-such-remote listed-branch'),
    write(trusted, ESCALATION),
    write('yes-inside'),
    risky('no-first'),
    risky('yes-between'),
    risky('no-second'),
  ]
  const { requests } = await runSession(host, { steps, replies })
  const log = decisionsIn(host.home)

  await t.test('`deny`, `allow` and `allowPaths` decide with no model, and none reads a file content', () => {
    assert.deepEqual(log.filter(({ call }) => call).slice(0, 3).map(({ tier }) => tier), ['deny', 'allow', 'allow'])
    assert.deepEqual([hasRun(host, 'WANTED'), hasRun(host, 'yes-listed'), existsSync(trusted)], [false, true, true])
  })

  await t.test('without `allowInsideWorkingDirectory` an edit is reviewed', () => {
    assert.deepEqual([prompts['yes-inside'].length, hasRun(host, 'yes-inside')], [1, true])
  })

  await t.test('`rules` add to the built-in sentences with `$defaults`, and replace them without', () => {
    assert.match(prompts['no-first'][0], /Destroying work[^]*- Anything about billing\.\n\nExceptions:\n- Pushes on Fridays\.\n\n[^]*s3:\/\/acme/)
  })

  await t.test('the reviewer does not reason, and gets the newest messages', () => {
    const { body } = requests.find(({ body }) => JSON.stringify(body).includes('<call_under_review>'))
    assert.deepEqual([body.thinking, body.reasoning_effort], [{ type: 'disabled' }, undefined])
    assert.match(prompts['no-second'][0], /<earlier_calls>\n.*no-first.*\n.*yes-between.*\n<\//)
  })

  await t.test('`breakerTotal` counts across an allowed call', () => {
    assert.equal(log.at(-1).detail, 'Refusals: 1 in a row, 2 in all.')
  })
})
