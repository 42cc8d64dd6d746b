// The exports of src/lib.rs.
import type { Verdict } from '../shared/types.js'
import type { Hit, Trip } from './index.js'

export declare class Tripwire {
  constructor(config: unknown)
  static replant(config: unknown): Tripwire
  expose(): string
  notice(): string
  logPath(): string
  context(): { planted: boolean; prefix: string; reminder: string; plugin: string }
  status(): object
  check(tool: string, args: unknown): Verdict | null
  scan(value: unknown): Hit | null
  trip(tool: string, args: unknown, log: boolean): [message: string, Trip] | null
  tripInUrl(tool: string, url: string): [message: string, Trip] | null
}
