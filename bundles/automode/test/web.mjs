// Drives `dsh web`: by its API, and as a person does, in headless Chromium.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { openPage } from '../../../rig/browser.mjs'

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
  const page = await openPage(t)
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
