// Drives `dsh web`: by its API, and as a person does, in headless Chromium.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, join } from 'node:path'
import { TOOLS } from '../../../rig/paths.mjs'

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome']
  const places = process.env.PATH.split(delimiter).flatMap((directory) => names.map((name) => join(directory, name)))
  return process.env.CHROMIUM ?? places.find(existsSync) ?? assert.fail('Install Chromium, or set CHROMIUM to its path.')
}

/** Calls a method of the API at `url`, and gives its value. */
export async function rpc(url, method, payload) {
  const body = JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload })
  const response = await fetch(`${url}/api/${method}`, { method: 'POST', headers: { 'content-type': 'application/json' }, body })
  const { result } = await response.json()
  assert.ok(result.ok, JSON.stringify(result))
  return result.value
}

/** Opens the app on a new session in `workspace`, until the test `t` ends. */
export async function openApp(t, url, workspace) {
  await rpc(url, 'workspace.create', { path: workspace })
  const { chromium } = createRequire(join(TOOLS, 'x'))('playwright-core')
  const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] })
  t.after(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1100, height: 940 }, locale: 'en-US' })
  page.setDefaultTimeout(90_000)
  const press = (name) => page.getByRole('button', { name }).click()
  await page.goto(url)
  await press('Continue')
  return {
    page,
    press,
    see: (text) => page.getByText(text).last().waitFor(),
    seePreset: (name) => page.getByRole('button', { name: `Access mode, current: ${name}` }).waitFor(),
    async send(text) {
      await page.locator('textarea').fill(text)
      await page.locator('textarea').press('Enter')
    },
  }
}
