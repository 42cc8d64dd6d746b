// The export of src/lib.rs. The addon also has those of the three guards.
import type { ArgChecker } from '../arg-guard/addon.js'
import type { Tripwire } from '../canary/addon.js'
import type { Verdict } from '../shared/types.js'

export declare function screen(
  tripwire: Tripwire | null,
  checker: ArgChecker | null,
  tool: string,
  args: unknown,
  schema?: string,
): Verdict | null
