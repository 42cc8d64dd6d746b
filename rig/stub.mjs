// A stand-in for the host's context, for what the pinned host cannot show: later versions, and a broken install.
import { pathToFileURL } from 'node:url'
import { unpacked } from './paths.mjs'

/** Imports a module of a packed bundle. By default it is a lone bundle's entry point. */
export const importBundle = (name, file = `${name}/index.js`) => import(pathToFileURL(unpacked(name, file)))

/** A context with the tool pipeline of dsh-tools, and any other `services`. */
export function stubContext(services = {}) {
  const [tools, listeners, guards] = [new Map(), new Map(), []]
  const emit = (event, args, last, index = 0) => {
    const listener = listeners.get(event)?.[index]
    return listener ? listener(...args, async () => emit(event, args, last, index + 1)) : last
  }
  const ctx = {
    ...services,
    get: (name) => ctx[name],
    effect: (start) => start(),
    on(event, listener, { prepend } = {}) {
      const others = listeners.get(event) ?? []
      listeners.set(event, prepend ? [listener, ...others] : [...others, listener])
    },
    tools: { register: (tool) => tools.set(tool.name, tool), get: (name) => tools.get(name), guard: (guard) => guards.push(guard) },
  }
  /** The decision on one call, after the listeners and the guards. */
  const decide = async (name, args, more) => {
    const exec = { name, arguments: args, ...more }
    const decision = await emit('tools/pre-execute', [exec], { kind: 'allow' })
    if (decision.kind === 'deny') return decision
    const reason = guards.reduce((found, guard) => found ?? guard(exec), undefined)
    return reason === undefined ? decision : { kind: 'deny', reason }
  }
  return { ctx, tools, emit, decide }
}
