import type { Board } from '../src/game/board.js';
import type { FamilySpec } from '../src/game/family.js';
import { checkInteger, checkOptions, InputError } from '../src/support/errors.js';
import type { Seed } from '../src/support/random.js';
import type { AnyEnv, Info, ResetRequest, ResetResult, StepResult } from './env.js';
import {
  type Box,
  box,
  type Cells,
  checkSeed,
  type Discrete,
  joined,
  type MultiDiscrete,
  multiDiscrete,
  repeated,
} from './spaces.js';

export interface VectorResetRequest extends Omit<ResetRequest, 'seed'> {
  /** A list gives each environment its own seed, or none. With one number, environment i gets `seed + i`. */
  readonly seed?: Seed | ArrayLike<number | null>;
}

/** Each array has one entry, or one row, for each environment. */
export interface VectorInfo {
  readonly actionMask: Uint8Array;
  readonly deciding: Uint8Array;
  /** 1 where the observation is the first of an episode, so that a recurrent state must be reset before reading it. */
  readonly episodeStart: Uint8Array;
  /** The last observation and info of each episode that this step ended; null for the others. */
  readonly finalObservation: readonly (Cells | number | null)[];
  readonly finalInfo: readonly (Info | null)[];
}

export interface VectorReset {
  readonly observation: Cells;
  readonly info: VectorInfo;
}

export interface VectorStep extends VectorReset {
  readonly reward: Float32Array;
  readonly terminated: Uint8Array;
  readonly truncated: Uint8Array;
}

/** Many environments in step. One whose episode ends is reset within that same step. */
export interface VectorEnv {
  readonly id: string;
  readonly bits: number;
  readonly numEnvs: number;
  readonly singleObservationSpace: Box | Discrete;
  readonly singleActionSpace: Discrete;
  readonly observationSpace: Box;
  readonly actionSpace: MultiDiscrete;
  /** The options hold for the first episode of each. */
  reset(request?: VectorResetRequest): VectorReset;
  step(actions: ArrayLike<number>): VectorStep;
  resetAsync(request?: VectorResetRequest): Promise<VectorReset>;
  stepAsync(actions: ArrayLike<number>): Promise<VectorStep>;
  state(): Board[];
  /** The family that later episodes start from. Games in progress go on. */
  setFamily(family: FamilySpec): void;
  render(): string[];
  close(): void;
}

export function vectorSpaces(observation: Box | Discrete, action: Discrete, numEnvs: number) {
  return {
    numEnvs,
    singleObservationSpace: observation,
    singleActionSpace: action,
    observationSpace: repeated(observation, numEnvs),
    actionSpace: multiDiscrete(action.n, numEnvs),
  };
}

/** One request for each environment. */
export function splitReset(request: VectorResetRequest, numEnvs: number): ResetRequest[] {
  checkOptions('reset', request, { seed: 1, options: 1 });
  const { seed, options } = request;
  if (typeof seed !== 'object' || seed === null) checkSeed(seed);
  else if (seed.length !== numEnvs) throw new InputError(`a vector takes one seed, or a list of ${numEnvs}`);
  return Array.from({ length: numEnvs }, (_, i) => {
    if (typeof seed === 'string') return { seed: `${seed}/${i}`, options };
    const own = typeof seed === 'number' ? seed + i : seed?.[i];
    return { seed: own == null ? undefined : checkInteger(`the seed of environment ${i}`, own, 0), options };
  });
}

/** `ready` is false before the first reset, and after a step that threw with only some of its games moved. */
export function checkStep(actions: ArrayLike<number>, numEnvs: number, ready: boolean): void {
  if (!ready) throw new Error('call reset before the first step, and after a step that threw');
  if (actions?.length !== numEnvs) throw new InputError(`step takes an array of ${numEnvs} actions`);
}

type Outcome = StepResult<Cells | number>;
type Start = ResetResult<Cells | number>;
const ended = (outcome: Outcome) => outcome.terminated || outcome.truncated;

/** Steps any environments with equal spaces, wrapped ones too, as one. */
export function vectorEnv(envs: readonly AnyEnv[]): VectorEnv {
  const [first] = envs;
  if (!first) throw new InputError('a vector needs at least one environment');
  if (new Set(envs).size < envs.length) throw new InputError('a vector needs a separate environment in each place');
  if (new Set(envs.map((env) => JSON.stringify([env.observationSpace, env.actionSpace]))).size > 1) {
    throw new InputError('the environments of a vector must have equal spaces');
  }
  const spaces = vectorSpaces(first.observationSpace, first.actionSpace, envs.length);
  const maskSpace = box(0, 1, [envs.length, first.actionSpace.n], 'uint8');
  let ready = false;

  /** `finals` holds the last step of each episode that ended, and `starts` what each environment shows now. */
  function batch(starts: readonly Start[], finals: readonly (Outcome | null)[], fresh: boolean): VectorReset {
    ready = true;
    const masks = starts.map(({ info }) => info.actionMask);
    const observations = starts.map(({ observation }) => observation);
    return {
      observation: joined(spaces.observationSpace, observations),
      info: {
        actionMask: joined(maskSpace, masks) as Uint8Array,
        deciding: Uint8Array.from(starts, ({ info }) => Number(info.deciding)),
        episodeStart: Uint8Array.from(finals, (final) => Number(fresh || final !== null)),
        finalObservation: finals.map((final) => final?.observation ?? null),
        finalInfo: finals.map((final) => final?.info ?? null),
      },
    };
  }
  const begun = (starts: Start[]) => batch(starts, new Array(envs.length).fill(null), true);
  function stepped(outcomes: Outcome[], starts: Start[]): VectorStep {
    const finals = outcomes.map((outcome) => (ended(outcome) ? outcome : null));
    return {
      ...batch(starts, finals, false),
      reward: Float32Array.from(outcomes, ({ reward }) => reward),
      terminated: Uint8Array.from(outcomes, ({ terminated }) => Number(terminated)),
      truncated: Uint8Array.from(outcomes, ({ truncated }) => Number(truncated)),
    };
  }

  return {
    id: first.id,
    bits: first.bits,
    ...spaces,
    reset(request = {}) {
      const requests = splitReset(request, envs.length);
      ready = false;
      return begun(envs.map((env, i) => env.reset(requests[i])));
    },
    async resetAsync(request = {}) {
      const requests = splitReset(request, envs.length);
      ready = false;
      return begun(await Promise.all(envs.map((env, i) => env.resetAsync(requests[i]))));
    },
    step(actions) {
      checkStep(actions, envs.length, ready);
      ready = false;
      const outcomes = envs.map((env, i) => env.step(actions[i]));
      const starts = outcomes.map((outcome, i) => (ended(outcome) ? envs[i].reset() : outcome));
      return stepped(outcomes, starts);
    },
    async stepAsync(actions) {
      checkStep(actions, envs.length, ready);
      ready = false;
      const outcomes = await Promise.all(envs.map((env, i) => env.stepAsync(actions[i])));
      const starts = outcomes.map((outcome, i) => (ended(outcome) ? envs[i].resetAsync() : outcome));
      return stepped(outcomes, await Promise.all(starts));
    },
    state: () => envs.map((env) => env.state()),
    setFamily(family) {
      for (const env of envs) env.setFamily(family);
    },
    render: () => envs.map((env) => env.render()),
    close() {
      for (const env of envs) env.close();
    },
  };
}
