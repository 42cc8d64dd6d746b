// The parts of DSH that the shims use. They import nothing from the host, so that one bundle fits every version.

/** One tool call, as it travels through the host's pipeline. */
export interface Execution {
  name: string
  arguments: unknown
  agent?: any
  [other: string]: any
}

export type Decision = { kind: 'allow' } | { kind: 'ask'; reason: string } | { kind: 'deny'; reason: string; info?: object }

export type Next = () => Promise<Decision>

export interface Context {
  tools: {
    get(name: string, agent?: unknown): { parameters?: unknown } | undefined
    register(tool: object): unknown
    guard(check: (exec: Execution) => string | undefined): unknown
  }
  on(event: string, listener: (...args: any[]) => unknown, options?: { prepend?: boolean }): unknown
  effect(start: () => () => void): unknown
  [service: string]: any
}

/** guard-core's `Verdict`. */
export interface Verdict {
  decision: 'allow' | 'pass' | 'review' | 'deny'
  guard: string
  rule: string
  reason: string
}

/** Gives the denial of a call, or null. */
export type Check = (exec: Execution) => Verdict | null
