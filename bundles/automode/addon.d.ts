// The exports of src/lib.rs, and the messages of src/wire.rs.
import type { Verdict } from '../shared/types.js'

export interface Origin {
  rootId: string
  sessionId: string
  callId: string
  cwd: string
  shell?: number
}

/**
 * Where a call is decided: at the `gate`, for an `approval` request, or with no model just before it runs, because
 * another plugin skipped the gate. That is the `backstop`, or `approved` if a human has allowed the call meanwhile.
 */
export type Point = 'gate' | 'approval' | 'backstop' | 'approved'

export interface Ruling {
  next: 'act'
  decision: Verdict['decision']
  reason?: string
  tripped?: boolean
  warnings?: string[]
}

export interface ModelRequest {
  next: 'ask'
  system: string
  prompt: string
  maxTokens: number
  temperature: number
  reasoning: string | null
  delayMs: number
  timeoutMs: number
}

export type Step = Ruling | ModelRequest | { next: 'hear' } | { next: 'wait'; leader: number }

export interface Reply {
  finish: string
  text?: string
  code?: string
  message?: string
  status?: number
  efforts?: string[]
}

export interface Utterance {
  question?: string
  text: string
}

export interface Settings {
  log: string
  config: {
    classifier: { provider: string; model: string; reasoningLevel: string; maxTranscriptMessages: number }
    failClosed: boolean
    preExecuteGate: boolean
    breakerConsecutive: number
    breakerTotal: number
  }
}

export declare class Gate {
  constructor(config: unknown)
  boot(): string | null
  open(id: number, origin: Origin, tool: string, args: unknown, point: Point): Step
  hear(id: number, intent: Utterance[]): Step
  resume(id: number, reply: Reply | null): Step
  begin(id: number): void
  finish(id: number): void
  humanAnswered(origin: Origin, tool: string, outcome: string): string | null
  unanswered(id: number): string | null
  recall(origin: Origin, calls: { tool: string; args: string }[]): void
  settings(): Settings
  breaker(rootId: string): { consecutive: number; total: number; tripped: boolean }
}
