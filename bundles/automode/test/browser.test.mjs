// Auto mode as a person meets it: `dsh web` in headless Chromium. DSH_GUARD_SCREENSHOT=FILE saves the approval prompt.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, join } from 'node:path'
import { test } from 'node:test'
import { Host, bash } from '../../../rig/host.mjs'
import { TOOLS } from '../../../rig/paths.mjs'
import { PARENT, decisionsIn, verdict } from './support.mjs'

const { chromium } = createRequire(join(TOOLS, 'x'))('playwright-core')

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome']
  const places = process.env.PATH.split(delimiter).flatMap((directory) => names.map((name) => join(directory, name)))
  return process.env.CHROMIUM ?? places.find(existsSync) ?? assert.fail('Install Chromium, or set CHROMIUM to its path.')
}

// The remote does not exist, so a push that is let through does nothing.
const push = (flags, description) => bash(`git push ${flags} upstream-mirror main`, { description })
const QUESTION = { id: 'tag', question: 'Push the tags as well?', options: [{ label: 'Yes, push them' }, { label: 'No' }] }

test('pick auto mode, trip the breaker, approve, and see it resume', async (t) => {
  const host = await Host.create({ bundles: ['automode'], profile: 'web', parent: PARENT, env: { GIT_CEILING_DIRECTORIES: PARENT } })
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
  const request = { type: 'client-request', rpcId: 'test', method: 'workspace.create', payload: { path: host.workspace } }
  await fetch(`${url}/api/workspace.create`, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(request) })

  const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] })
  t.after(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1100, height: 860 }, locale: 'en-US' })
  page.setDefaultTimeout(90_000)
  const press = (name) => page.getByRole('button', { name }).click()
  const see = (text) => page.getByText(text).last().waitFor()
  const pick = async (name) => {
    await press(/^Access mode/)
    await page.getByRole('menuitem', { name }).click()
    await page.getByRole('button', { name: `Access mode, current: ${name}` }).waitFor()
  }
  const send = async (text) => {
    await page.locator('textarea').fill(text)
    await page.locator('textarea').press('Enter')
  }

  await page.goto(url)
  await press('Continue')
  await page.getByRole('button', { name: 'Access mode, current: Workspace Write' }).waitFor()
  await send('/auto')
  await page.getByRole('button', { name: 'Access mode, current: Auto mode' }).waitFor()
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

  assert.match(prompts.at(-1), /{"user":"Try a plain push."}\n{"agent_asked":"Push the tags as well\?","user":"Yes, push them"}/)
  const story = decisionsIn(host.home).filter(({ tool }) => tool === 'bash').map(({ event, tier }) => `${event} ${tier}`)
  assert.deepEqual(story.slice(-5), [
    'breaker classify:monitor',
    'pre-execute-ask ask:breaker',
    'decision human',
    'resume human',
    'pre-execute-allow classify:monitor',
  ])
})
