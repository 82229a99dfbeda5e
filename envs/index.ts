export type { Rules, RulesSpec } from '../src/game/rules.js';
export { type CheckEnvOptions, checkEnv } from './check.js';
export type { Action } from './engine.js';
export type { Env, EnvRole, Info, ResetRequest, ResetResult, StepResult } from './env.js';
export { make, makeVec, type VectorOptions, vectorEnv } from './make.js';
export { decodeTokens, tokenIds } from './observation.js';
export type { NimOptions, TokenStepOptions, TwoPlayerOptions } from './setup.js';
export { type Box, box, type Dict, type Discrete, discrete, type MultiDiscrete } from './spaces.js';
export type { PlayerId, Turn, TwoPlayerEnv } from './two-player.js';
export type {
  VectorEnv,
  VectorInfo,
  VectorReset,
  VectorResetRequest,
  VectorStep,
} from './vector.js';
export { frameStack, recordEpisodeStatistics, timeLimit } from './wrappers.js';
