// Reads the host's session logs.
import { existsSync, readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'

/** Every session under `home` as `{ header, events }`, oldest first. */
export function readSessions(home) {
  const root = join(home, 'sessions')
  if (!existsSync(root)) return []
  return readdirSync(root, { recursive: true })
    .filter((file) => file.endsWith('.jsonl'))
    .map((file) => readFileSync(join(root, file), 'utf8').trim().split('\n').map((line) => JSON.parse(line)))
    .map(([header, ...events]) => ({ header, events }))
    .sort((a, b) => a.header.createdAt - b.header.createdAt)
}

/** One record per tool call in `session`, including the calls made inside `run_code`. */
export function callsOf({ header, events }) {
  const textOf = (blocks) => blocks.map((block) => block.text ?? `[${block.type}]`).join('')
  // A fork's log starts with a copy of its parent's.
  const own = events.filter(({ seq }) => seq >= (header.seedLength ?? 0))
  const dataOf = (type) => own.filter((event) => event.type === type).map(({ data }) => data)
  const record = (id, tool, args, { isError = false, content }, extra) => ({
    session: header.id,
    id,
    tool,
    args,
    isError,
    text: textOf(content),
    approval: dataOf('approval/asked')
      .filter(({ callId }) => callId === id)
      .map((asked) => dataOf('approval/decided').find((decided) => decided.id === asked.id)?.outcome),
    ...extra,
  })
  return own.flatMap(({ type, data }) => {
    if (type === 'tool/code-dispatch') {
      return record(data.subCallId, data.name, JSON.stringify(data.arguments), data, { parent: data.parentCallId })
    }
    if (type !== 'tool/result') return []
    const [result] = data.message.content
    const call = dataOf('tool/call').findLast(({ callId }) => callId === result.toolCallId)
    return record(result.toolCallId, call?.name, call?.arguments, result, { code: data.error?.code })
  })
}
