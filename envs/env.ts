import type { Board, History } from '../src/game/board.js';
import type { FamilySpec, Seat } from '../src/game/family.js';
import type { Seed } from '../src/support/random.js';
import type { Action } from './engine.js';
import type { Layout } from './observation.js';
import type { Box, Cells, Discrete } from './spaces.js';

/** `both` tosses a coin for each episode; `winning` takes the side that can force a win. */
export const ENV_ROLES = ['first', 'second', 'both', 'winning'] as const;
export type EnvRole = (typeof ENV_ROLES)[number];

export interface ResetRequest {
  /** Without a seed, the random streams go on from where they were. */
  readonly seed?: Seed;
  /** For this episode alone. */
  readonly options?: { readonly board?: Board; readonly role?: EnvRole };
}

export interface Info {
  /** 1 at each legal action. All zeros unless `deciding`. */
  readonly actionMask: Uint8Array;
  /** Whether the next step's action is played. */
  readonly deciding: boolean;
  readonly role: Seat;
  /** The game ended by the agent's illegal action, or by the opponent's illegal or missing move. */
  readonly illegal: boolean;
  readonly opponentIllegal: boolean;
  /** Return and length, added to an episode's last step by `recordEpisodeStatistics`. */
  readonly episode?: { readonly r: number; readonly l: number };
}

export interface ResetResult<Observation = Cells> {
  readonly observation: Observation;
  readonly info: Info;
}

export interface StepResult<Observation = Cells> extends ResetResult<Observation> {
  readonly reward: number;
  readonly terminated: boolean;
  readonly truncated: boolean;
}

/** What a reset or a step gave. */
export type Outcome = ResetResult<Cells | number> & Partial<StepResult<unknown>>;

/** One agent against an opponent, with the names and meanings of Gymnasium. */
export interface Env<Observation extends Cells | number = Cells> {
  readonly id: string;
  /** The B in an action number, `heap * 2^B + to`. Where heaps split, that is times 2^(B−1), plus `rest`. */
  readonly bits: number;
  readonly observationSpace: Observation extends number ? Discrete : Box;
  readonly actionSpace: Discrete;
  reset(request?: ResetRequest): ResetResult<Observation>;
  step(action: Action): StepResult<Observation>;
  /** The same two calls, for an opponent that answers asynchronously. */
  resetAsync(request?: ResetRequest): Promise<ResetResult<Observation>>;
  stepAsync(action: Action): Promise<StepResult<Observation>>;
  /** The board, and every board of the episode so far. Later steps change neither. */
  state(): Board;
  history(): History;
  /** The family that later episodes start from. */
  setFamily(family: FamilySpec): void;
  render(): string;
  /** Leaves the opponent open: whoever loaded an agent closes it. */
  close(): void;
}

export type AnyEnv = Env<Cells | number>;

/** What nimgym's own environments have besides. */
export interface Own {
  readonly layout: Layout;
  /** Data that survives JSON. `load` puts an environment with the same options where this was, random streams and all. */
  save(): unknown;
  load(saved: never): void;
}
