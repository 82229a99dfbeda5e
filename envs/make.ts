import { z } from 'zod';
import { grouped, InputError, parseChoice } from '../src/support/errors.js';
import { choice, parseWith } from '../src/support/schema.js';
import type { AnyEnv, Env } from './env.js';
import { packedGames, plainGames } from './games.js';
import { Match } from './match.js';
import { actionCount } from './observation.js';
import { matchSchema, type NimOptions, setUp, type TokenStepOptions, type TwoPlayerOptions } from './setup.js';
import { nimEnv, tokenStepEnv } from './single.js';
import { type TwoPlayerEnv, twoPlayerEnv } from './two-player.js';
import { AUTORESET_MODES, type VectorEnv, type VectorSettings, vectorOf } from './vector.js';
import { timeLimit } from './wrappers.js';

const SINGLES = { 'Nim-v0': nimEnv, 'NimTokenStep-v0': tokenStepEnv };
type SingleId = 'Nim-v0' | 'NimTokenStep-v0';
const SINGLE_IDS = Object.keys(SINGLES) as SingleId[];
const MAX_ENVS = 100_000;
const MAX_MASK_BYTES = 2 ** 28;

type Limited = Pick<VectorSettings, 'maxEpisodeSteps'>;

export interface VectorOptions extends NimOptions, VectorSettings {
  /** Default 1. */
  readonly numEnvs?: number;
}

const twoPlayerSchema = matchSchema.omit({ role: true, opponent: true, epsilon: true });
const singleSchema = matchSchema.extend({ maxEpisodeSteps: z.int().min(1).optional() });
const vectorSchema = singleSchema.extend({
  numEnvs: z.int().min(1).max(MAX_ENVS).default(1),
  copy: z.boolean().optional(),
  autoresetMode: choice(AUTORESET_MODES).optional(),
});

export function make(id: 'Nim-v0', options?: NimOptions & Limited): Env;
export function make(id: 'NimTokenStep-v0', options?: TokenStepOptions & Limited): Env<number>;
export function make(id: 'NimTwoPlayer-v0', options?: TwoPlayerOptions): TwoPlayerEnv;
export function make(id: string, options: NimOptions & Limited = {}): AnyEnv | TwoPlayerEnv {
  const known = parseChoice('environment', id, [...SINGLE_IDS, 'NimTwoPlayer-v0']);
  if (known === 'NimTwoPlayer-v0') {
    const given = parseWith(twoPlayerSchema, options, known);
    return twoPlayerEnv(known, new Match(setUp({ ...given, role: 'first', opponent: 'random', epsilon: 0 }), false));
  }
  const given = parseWith(singleSchema, options, known);
  const env: AnyEnv = SINGLES[known](known, new Match(setUp(given)));
  return given.maxEpisodeSteps ? timeLimit(env, given.maxEpisodeSteps) : env;
}

export function makeVec(id: SingleId, options: VectorOptions = {}): VectorEnv {
  const known = parseChoice('vector environment', id, SINGLE_IDS);
  const { numEnvs, ...given } = parseWith(vectorSchema, options, known);
  const setup = setUp(given);
  if (numEnvs * actionCount(setup.layout) > MAX_MASK_BYTES) {
    const asked = `${grouped(numEnvs)} environments of ${grouped(actionCount(setup.layout))} actions`;
    throw new InputError(`${asked} are over a vector's limit of 2^28 actions in all`);
  }
  const packs = known === 'Nim-v0' && typeof setup.opponent === 'string';
  const each = () => SINGLES[known](known, new Match(setup));
  const games = packs ? packedGames(known, setup, numEnvs) : plainGames(Array.from({ length: numEnvs }, each));
  return Object.assign(vectorOf(games, given), { layout: setup.layout });
}

/** Steps any environments with equal spaces, wrapped ones too, as one. */
export const vectorEnv = (envs: readonly AnyEnv[]): VectorEnv => vectorOf(plainGames(envs));
