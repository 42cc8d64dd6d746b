// The exports of src/lib.rs. A schema crosses as JSON text.
import type { Verdict } from '../shared/types.js'

export declare class ArgChecker {
  constructor(config: unknown)
  check(tool: string, args: unknown, schema?: string): Verdict | null
  dryRun(tool: string, args: unknown, schema?: string): object
  countError(): void
  status(): object
}
