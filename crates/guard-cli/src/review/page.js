// Draws the review page from the JSON beside it. Logged text enters the page only as text nodes.

/** @typedef {{allowed: number, asked: number, denied: number}} Tally */
/** @typedef {{at: string, outcome: string, tier: string, rule: string, tool: string, call: string, detail: string}} Row */

const OUTCOMES = /** @type {const} */ (['allowed', 'asked', 'denied'])
const ROWS_DRAWN = 500
const DAYS_DRAWN = 90

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id))

/** @param {Tally} tally */
const total = (tally) => tally.allowed + tally.asked + tally.denied

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(string | Node)} children
 */
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className })
  node.append(...children)
  return node
}

/**
 * @param {string} name
 * @param {Tally} tally
 * @param {number} longest
 * @param {'width' | 'height'} length
 */
function bar(name, tally, longest, length) {
  const parts = OUTCOMES.filter((outcome) => tally[outcome] > 0).map((outcome) => {
    const part = element('span', outcome)
    part.style[length] = `max(2px, ${(100 * tally[outcome]) / longest}%)`
    return part
  })
  const title = `${name}: ${OUTCOMES.map((outcome) => `${tally[outcome]} ${outcome}`).join(', ')}`
  return Object.assign(element('div', 'bar', ...parts), { title, role: 'img', ariaLabel: title })
}

/**
 * @param {string} id
 * @param {Record<string, Tally>} tallies
 */
function drawBars(id, tallies) {
  const entries = Object.entries(tallies).sort(([, a], [, b]) => total(b) - total(a))
  for (const [name, tally] of entries) {
    const count = element('span', '', total(tally).toLocaleString('en'))
    byId(id).append(element('code', '', name), bar(name, tally, total(entries[0][1]), 'width'), count)
  }
}

/** @param {Record<string, Tally>} tallies */
function drawDays(tallies) {
  const days = Object.entries(tallies).slice(-DAYS_DRAWN)
  const longest = Math.max(...days.map(([, tally]) => total(tally)))
  byId('days').append(...days.map(([day, tally]) => bar(day, tally, longest, 'height')))
  if (days.length > 0) byId('day-range').append(`· days with calls, ${days[0][0]} to ${days[days.length - 1][0]}`)
}

/** @param {Row} row */
function tableRow(row) {
  const cells = [row.at.replace('T', ' ').slice(0, 19), element('span', `key ${row.outcome}`, row.outcome), row.tier, row.rule, row.tool]
  const call = element('td', '', element('code', '', row.call), element('small', '', row.detail))
  return element('tr', '', ...cells.map((cell) => element('td', '', cell)), call)
}

/**
 * @param {Row[]} rows
 * @param {number} decisions
 */
function drawTable(rows, decisions) {
  const words = byId('search').value.toLowerCase().split(/\s+/)
  const found = rows.filter((row) => {
    const text = Object.values(row).join(' ').toLowerCase()
    return row.outcome.startsWith(byId('outcome').value) && words.every((word) => text.includes(word))
  })
  byId('rows').replaceChildren(...found.slice(0, ROWS_DRAWN).map(tableRow))
  const notes = [`${found.length} of ${rows.length} match.`]
  if (found.length > ROWS_DRAWN) notes.push(`The newest ${ROWS_DRAWN} are shown.`)
  if (decisions > rows.length) notes.push(`This table holds the newest allowed and the newest stopped calls; the charts count all ${decisions}.`)
  byId('count').textContent = notes.join(' ')
}

const { span, figures, summary, yaml, rows } = JSON.parse(byId('data').textContent ?? '')
byId('span').append(span)
for (const [name, value] of figures) byId('figures').append(element('div', '', element('b', '', value), element('small', '', name)))
drawDays(summary.byDay)
drawBars('tiers', summary.byTier)
drawBars('rules', summary.byRule)
byId('yaml').append(yaml)
byId('advice').hidden = yaml === ''
addEventListener('input', () => drawTable(rows, summary.decisions))
drawTable(rows, summary.decisions)
