export type { CallOptions, CanaryOptions, CanaryState, Hit, Trip, Where } from '../canary/index.js'
export {
  CanaryTripError,
  InvalidCanaryError,
  assertNoCanary,
  assertNoCanaryInUrl,
  plantCanary,
  scan,
  wrapExecute,
} from '../canary/index.js'
