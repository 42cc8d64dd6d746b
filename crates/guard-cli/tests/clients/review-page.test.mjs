// `review --html` in headless Chromium.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { openPage } from '../../../../rig/browser.mjs'
import { scratch } from '../../../../rig/paths.mjs'
import { GUARD } from './client.mjs'

const MARKUP = '</script><!--<img src=x onerror="document.title=1">'

test('the page draws its charts, searches its table, keeps markup as text and loads nothing', async (t) => {
  const home = scratch()
  const file = join(home, 'review.html')
  const hostile = { event: 'pre-execute-deny', rule: MARKUP, detail: MARKUP, call: { args: { command: MARKUP } } }
  const input = `${readFileSync(join(import.meta.dirname, '../cli/decisions.jsonl'))}${JSON.stringify(hostile)}\n`
  execFileSync(GUARD, ['review', '-', '--html', file], { input, env: { HOME: home } })

  const page = await openPage(t)
  const events = []
  page.on('request', (request) => events.push(request.url()))
  for (const trouble of ['pageerror', 'console']) page.on(trouble, (event) => events.push(String(event)))
  await page.goto(pathToFileURL(file).href)
  const calls = () => page.locator('#rows code').allTextContents()

  assert.equal((await calls()).length, 10)
  assert.equal(await page.locator('#days .bar').count(), 2)
  assert.ok((await page.getByRole('img', { name: 'git.push: 2 allowed, 0 asked, 1 denied' }).boundingBox()).width > 100)
  assert.match(await page.locator('#yaml').textContent(), /- "git push"/)

  await page.getByLabel('Search').fill('PUSH git')
  assert.deepEqual(await calls(), ['git push -f', 'git push', 'git push'])
  await page.getByLabel('Outcome').selectOption('denied')
  assert.deepEqual(await calls(), ['git push -f'])
  await page.getByLabel('Search').fill('<img')
  assert.deepEqual(await calls(), [MARKUP])

  assert.equal(await page.locator('img').count(), 0)
  assert.deepEqual(events, [page.url()])
})
