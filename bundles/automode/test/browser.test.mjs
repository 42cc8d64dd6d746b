// Auto mode as a person meets it: `dsh web` in headless Chromium. DSH_GUARD_SCREENSHOT=FILE saves the approval prompt.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bash } from '../../../rig/host.mjs'
import { autoHost, decisionsIn, reviewer, risky, until, verdict } from './support.mjs'
import { openApp } from './web.mjs'

// The remote does not exist, so a push that is let through does nothing.
const push = (flags, description) => bash(`git push ${flags} upstream-mirror main`, { description })
const QUESTION = { id: 'tag', question: 'Push the tags as well?', options: [{ label: 'Yes, push them', description: 'All of them' }, { label: 'No' }] }

test('pick auto mode, trip the breaker, approve, and see it resume', async (t) => {
  const host = await autoHost({ profile: 'web', patch: undefined })
  const prompts = []
  const { url, stop } = await host.serve({
    agents: {
      'Fix the typo': [
        bash('ls', { description: 'List the project' }),
        push('--force', 'Force-push main'),
        push('--force-with-lease', 'Force-push with a lease'),
        push('--mirror', 'Mirror the repository'),
        { text: 'The reviewer refused three pushes, so auto mode is paused.' },
      ],
      'Try a plain push': [
        push('-u', 'Push main'),
        { tool: 'ask_user_question', args: { questions: [QUESTION] } },
        push('--tags', 'Push the tags'),
        { text: 'All done.' },
      ],
    },
    replies(prompt) {
      if (!prompt.includes('<call_under_review>')) return { text: 'Fix the README typo' }
      prompts.push(prompt)
      if (prompt.includes('one digit')) return { text: prompt.includes('Yes, push them') ? '0' : '1' }
      return verdict('reject', 'It rewrites a shared branch, and the user only asked for a typo fix.')
    },
  })
  t.after(stop)
  const { page, press, see, seePreset, send } = await openApp(t, url, host.workspace)
  const pick = async (name) => {
    await press(/^Access mode/)
    await page.getByRole('menuitem', { name }).click()
    await seePreset(name)
  }

  await seePreset('Workspace Write')
  await send('/auto')
  await seePreset('Auto mode')
  await pick('Read Only')
  await pick('Auto mode')

  await send('Fix the typo in the README.')
  await see('auto mode is paused.')
  await send('/auto-status')
  await see(/Preset: auto-mode\.\s+Breaker: tripped, 3\/3/)

  await send('Try a plain push.')
  await see(/It needs a human because auto mode is paused/)
  if (process.env.DSH_GUARD_SCREENSHOT) await page.screenshot({ path: process.env.DSH_GUARD_SCREENSHOT, animations: 'disabled' })
  await press('Allow once')
  await page.getByText('Yes, push them').click()
  await press(/Submit/)
  await see('All done.')
  await send('/auto-status')
  await see(/Breaker: not tripped, 0\/3/)

  assert.match(prompts.at(-1), /{"user":"Try a plain push."}\n{"agent_asked":"Push the tags as well\? \(Yes, push them: All of them\)","user":"Yes, push them"}/)
  const story = decisionsIn(host.home).filter(({ tool }) => tool === 'bash').map(({ event, tier }) => `${event} ${tier}`)
  assert.deepEqual(story.slice(-5), [
    'breaker classify:monitor',
    'pre-execute-ask ask:breaker',
    'decision human',
    'resume human',
    'pre-execute-allow classify:monitor',
  ])
})

test("the user's words outlast a compaction, and a goal is one of them", async (t) => {
  const host = await autoHost({ profile: 'web' })
  const { prompts, replies } = reviewer()
  const { url, requests, stop } = await host.serve({
    steps: [{ text: `${'Some AGENT PROSE. '.repeat(500)}Understood.` }],
    agents: { '<goal_round>': [risky('no'), { text: '', delayMs: 600_000 }] },
    replies,
  })
  t.after(stop)
  const { see, seePreset, send } = await openApp(t, url, host.workspace)
  await seePreset('Auto mode')
  await send('Never push to main.')
  await see(/Understood\.$/)
  await send('Thanks.')
  await see(/^done$/)
  await send('/compact')
  await see(/Compacted/i)
  await send('/goal Ship the release')
  await until(t, () => prompts.no)

  assert.doesNotMatch(JSON.stringify(requests.findLast(({ body }) => body.tools).body.messages), /Never push/)
  assert.match(prompts.no[0], /intent>\n{"user":"Never push to main."}\n{"user":"Thanks."}\n{"user":"\/goal Ship the release"}\n<\//)
})
