/** `url` under a `url`, `uri` or `href` key or in a string that is itself an absolute URL, otherwise `args`. */
export type Where = 'args' | 'url'

export interface CanaryOptions {
  /** `DSHCANARY_` and 32 lowercase hex digits. The default is `DSH_CANARY`, then a fresh one. */
  canary?: string
  /** The default is `DSH_CANARY_LOG`, then `.dsh-canary.jsonl`. */
  incidentLog?: string
}

/** A plant. Printing it or turning it into JSON leaves the canary out. */
export interface CanaryState {
  /** Show it to the model, and to nothing else. */
  readonly canary: string
  /** Its first 12 characters. */
  readonly prefix: string
  readonly incidentLog: string
}

export interface CallOptions {
  /** The tool's name, for the error and the log. */
  tool?: string
}

export interface Hit {
  where: Where
  /** Such as `edits[0].newText`. It is null for the root, the tool's name, or a canary split over fields. */
  path: string | null
}

export interface Trip extends Hit {
  tool: string
  prefix: string
  /** Why the incident could not be logged, if so. */
  logError: string | null
}

/** A call carried the canary. No field holds more of it than the prefix. */
export declare class CanaryTripError extends Error implements Trip {
  constructor(message: string, trip: Trip)
  readonly code: 'CANARY_TRIP'
  readonly where: Where
  readonly path: string | null
  readonly tool: string
  readonly prefix: string
  readonly logError: string | null
}

/** A value is not canary-shaped. */
export declare class InvalidCanaryError extends Error {
  readonly code: 'INVALID_CANARY'
}

/** @throws {InvalidCanaryError} */
export declare function plantCanary(options?: CanaryOptions): CanaryState

/**
 * Where `value` holds the canary, in a key or a value and in any disguise.
 * @throws {Error} if it is larger than 16 MB or nested deeper than 128 levels
 */
export declare function scan(value: unknown, canary: CanaryState | string): Hit | null

/** @throws {CanaryTripError} on a hit, which is not logged */
export declare function assertNoCanary(value: unknown, state: CanaryState | string, options?: CallOptions): void

/** @throws {CanaryTripError} on a hit, which is not logged */
export declare function assertNoCanaryInUrl(url: string | URL, state: CanaryState | string, options?: CallOptions): void

/** Guards `execute`. If its first argument holds the canary, it logs one incident and rejects with `CanaryTripError`. */
export declare function wrapExecute<Args extends unknown[], Result>(
  execute: (...args: Args) => Result,
  state: CanaryState | string,
  options?: CallOptions & Pick<CanaryOptions, 'incidentLog'>,
): (...args: Args) => Promise<Awaited<Result>>

export declare const name: 'canary'
export declare const inject: string[]
export declare function apply(ctx: any, config?: CanaryOptions): void
