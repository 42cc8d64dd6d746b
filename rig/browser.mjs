// Headless Chromium, for the tests of pages.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, join } from 'node:path'
import { TOOLS } from './paths.mjs'

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome']
  const places = process.env.PATH.split(delimiter).flatMap((directory) => names.map((name) => join(directory, name)))
  return process.env.CHROMIUM ?? places.find(existsSync) ?? assert.fail('Install Chromium, or set CHROMIUM to its path.')
}

/** A blank page, until the test `t` ends. */
export async function openPage(t) {
  const { chromium } = createRequire(join(TOOLS, 'x'))('playwright-core')
  const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] })
  t.after(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1100, height: 940 }, locale: 'en-US' })
  page.setDefaultTimeout(90_000)
  return page
}
