import type { Awaitable } from '../src/agent/agent.js';
import type { Board } from '../src/game/board.js';
import { checkOptions, InputError } from '../src/support/errors.js';
import type { Seed } from '../src/support/random.js';
import { ResetNeeded } from './engine.js';
import type { AnyEnv, Env, Info, Own, ResetRequest } from './env.js';
import { allocate, type Box, type Cells, checkSeed, type MultiDiscrete, multiDiscrete, repeated } from './spaces.js';

/** When a game that has ended starts again: within that step, in place of its next step, or only by `reset`. */
export const AUTORESET_MODES = ['same-step', 'next-step', 'disabled'] as const;

export interface VectorSettings {
  /** False lets a step overwrite the observations and masks that the step before returned. Default true. */
  readonly copy?: boolean;
  /** Default `same-step`. */
  readonly autoresetMode?: (typeof AUTORESET_MODES)[number];
  /** Truncates an episode that is still going after so many steps. */
  readonly maxEpisodeSteps?: number;
}

export interface VectorResetRequest {
  /** A list gives each environment its own seed, or none. With one number, environment i gets `seed + i`. */
  readonly seed?: Seed | ArrayLike<Seed | null>;
  /** `resetMask` has an entry for each environment. Those that it leaves out go on. */
  readonly options?: ResetRequest['options'] & { readonly resetMask?: ArrayLike<number | boolean> };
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

/** Many environments in step. */
export interface VectorEnv extends Pick<Env, 'id' | 'bits' | 'setFamily' | 'close'> {
  readonly numEnvs: number;
  readonly autoresetMode: VectorSettings['autoresetMode'];
  readonly singleObservationSpace: AnyEnv['observationSpace'];
  readonly singleActionSpace: Env['actionSpace'];
  readonly observationSpace: Box;
  readonly actionSpace: MultiDiscrete;
  /** The options hold for the first episode of each. */
  reset(request?: VectorResetRequest): VectorReset;
  step(actions: ArrayLike<number>): VectorStep;
  resetAsync(request?: VectorResetRequest): Promise<VectorReset>;
  stepAsync(actions: ArrayLike<number>): Promise<VectorStep>;
  state(): Board[];
  render(): string[];
}

/** One request for each environment, and null for one that goes on. */
function splitReset(request: VectorResetRequest, numEnvs: number): (ResetRequest | null)[] {
  checkOptions('reset', request, { seed: 1, options: 1 });
  const { seed } = request;
  const { resetMask: mask, ...rest } = request.options ?? {};
  const options = mask === undefined ? request.options : rest;
  const isFlag = (entry: unknown) => typeof entry === 'boolean' || entry === 0 || entry === 1;
  if (mask !== undefined && !(mask?.length === numEnvs && Array.from(mask).every(isFlag))) {
    throw new InputError(`resetMask needs true or false for each of the ${numEnvs} environments`);
  }
  if (typeof seed !== 'object' || seed === null) checkSeed(seed);
  else if (seed.length !== numEnvs) throw new InputError(`a vector takes one seed, or a list of ${numEnvs}`);
  return Array.from({ length: numEnvs }, (_, i) => {
    const own = typeof seed === 'string' ? `${seed}/${i}` : typeof seed === 'number' ? seed + i : seed?.[i];
    return mask && !mask[i] ? null : { seed: checkSeed(own, `the seed of environment ${i}`), options };
  });
}

/** What the games of a vector show now: one entry, or one row, for each. */
export function rowsFor({ observationSpace, actionSpace }: AnyEnv, numEnvs: number) {
  const [deciding, terminated, truncated] = [0, 1, 2].map(() => new Uint8Array(numEnvs));
  const [observations, masks] = [
    allocate(repeated(observationSpace, numEnvs)),
    new Uint8Array(numEnvs * actionSpace.n),
  ];
  return { observations, masks, reward: new Float32Array(numEnvs), deciding, terminated, truncated };
}

/** The games of a vector. Each call brings the rows of game `i` up to date. Only with `wait` may it return a promise. */
export interface Games extends Pick<VectorEnv, 'state' | 'render'> {
  /** Those that are told of a new family, and closed. The first gives the spaces. */
  readonly envs: readonly AnyEnv[];
  readonly rows: ReturnType<typeof rowsFor>;
  /** For nimgym's own environments. */
  readonly parts: readonly Partial<Own>[];
  /** Without a request, the game's next episode. */
  reset(i: number, wait: boolean, request?: ResetRequest): Awaitable<void>;
  step(i: number, wait: boolean, action: number): Awaitable<void>;
  /** `mask` is a copy of its row, which it may keep. */
  info(i: number, mask: Uint8Array): Info;
}

export function vectorOf(games: Games, settings: VectorSettings = {}): VectorEnv & Omit<Own, 'layout'> {
  const { copy = true, autoresetMode = 'same-step', maxEpisodeSteps: limit } = settings;
  const { id, bits, observationSpace: single, actionSpace } = games.envs[0];
  const { observations, masks, reward, deciding, terminated, truncated } = games.rows;
  const numEnvs = reward.length;
  const [width, actions] = [observations.length / numEnvs, actionSpace.n];
  const episodeStart = new Uint8Array(numEnvs);
  const steps = new Int32Array(numEnvs);
  const isOver = (i: number) => (terminated[i] | truncated[i]) !== 0;
  const nulls: null[] = new Array(numEnvs).fill(null);
  /** False before the first reset, and after a call that threw with only some of its games moved. */
  let ready = false;

  function begin(i: number, wait: boolean, request?: ResetRequest) {
    episodeStart[i] = 1;
    reward[i] = terminated[i] = truncated[i] = steps[i] = 0;
    return games.reset(i, wait, request);
  }

  function shown({ finalObservation, finalInfo }: ReturnType<typeof finals>): VectorReset {
    ready = true;
    if (copy) countCopied(observations.byteLength + masks.byteLength);
    const actionMask = copy ? masks.slice() : masks;
    return {
      observation: copy ? observations.slice() : observations,
      info: { actionMask, deciding: deciding.slice(), episodeStart: episodeStart.slice(), finalObservation, finalInfo },
    };
  }

  /** One buffer holds them all, since each new one is dear. */
  function finals(ended: readonly number[]) {
    const finalObservation: (Cells | number | null)[] = nulls.slice();
    const finalInfo: (Info | null)[] = nulls.slice();
    const Cells = observations instanceof Int32Array ? Int32Array : Uint8Array;
    const bytes = width * Cells.BYTES_PER_ELEMENT;
    const buffer = new ArrayBuffer(ended.length * (bytes + actions));
    for (let n = 0; n < ended.length; n++) {
      const i = ended[n];
      const cells = new Cells(buffer, n * bytes, width);
      const mask = new Uint8Array(buffer, ended.length * bytes + n * actions, actions);
      for (let at = 0; at < width; at++) cells[at] = observations[i * width + at];
      if (deciding[i]) mask.set(masks.subarray(i * actions, (i + 1) * actions));
      finalObservation[i] = single.kind === 'Box' ? cells : cells[0];
      finalInfo[i] = games.info(i, mask);
    }
    return { finalObservation, finalInfo };
  }

  function reset(request: VectorResetRequest, wait: boolean): Awaitable<VectorReset> {
    const requests = splitReset(request, numEnvs);
    if (!ready && requests.includes(null)) throw new ResetNeeded('call reset without resetMask first');
    ready = false;
    const begun = requests.map((each, i) => each && begin(i, wait, each));
    return after(wait && begun, () => shown(finals([])));
  }

  function step(chosen: ArrayLike<number>, wait: boolean): Awaitable<VectorStep> {
    if (!ready) throw new ResetNeeded('call reset before the first step, and after a step that threw');
    if (chosen?.length !== numEnvs) throw new InputError(`step takes an array of ${numEnvs} actions`);
    const over = autoresetMode === 'disabled' ? steps.findIndex((_, i) => isOver(i)) : -1;
    if (over >= 0) throw new ResetNeeded(`the episode of environment ${over} is over; call reset with resetMask`);
    ready = false;
    episodeStart.fill(0);
    const pending: Awaitable<void>[] = [];
    for (let i = 0; i < numEnvs; i++) {
      const stepped = isOver(i) ? begin(i, wait) : games.step(i, wait, chosen[i]);
      if (stepped) pending.push(stepped);
    }
    return after(wait && pending, () => settle(wait));
  }

  /** Once every game has moved: notes those that ended, and starts them again. */
  function settle(wait: boolean): Awaitable<VectorStep> {
    const ended: number[] = [];
    for (let i = 0; i < numEnvs; i++) {
      if (limit && !episodeStart[i] && ++steps[i] >= limit && !terminated[i]) truncated[i] = 1;
      if (isOver(i)) ended.push(i);
    }
    const [earned, finished, cut, last] = [reward.slice(), terminated.slice(), truncated.slice(), finals(ended)];
    const begun = autoresetMode === 'same-step' ? ended.map((i) => begin(i, wait)) : [];
    return after(wait && begun, () => {
      const { observation, info } = shown(last);
      return { observation, reward: earned, terminated: finished, truncated: cut, info };
    });
  }

  const arrays = [...Object.values(games.rows), episodeStart, steps];
  return {
    ...{ id, bits, numEnvs, autoresetMode, singleObservationSpace: single, singleActionSpace: actionSpace },
    state: games.state,
    render: games.render,
    setFamily(family) {
      for (const env of games.envs) env.setFamily(family);
    },
    close() {
      for (const env of games.envs) env.close();
    },
    observationSpace: repeated(single, numEnvs),
    actionSpace: multiDiscrete(actions, numEnvs),
    reset: (request = {}) => reset(request, false) as VectorReset,
    step: (chosen) => step(chosen, false) as VectorStep,
    resetAsync: async (request = {}) => reset(request, true),
    stepAsync: async (chosen) => step(chosen, true),
    save: () => [ready, arrays.map((array) => [...array]), games.parts.map((part) => part.save?.())],
    load([wasReady, cells, parts]: [boolean, number[][], never[]]) {
      ready = wasReady;
      for (const [i, array] of arrays.entries()) array.set(cells[i]);
      for (const [i, part] of games.parts.entries()) part.load?.(parts[i]);
    },
  };
}

function after<T>(pending: readonly unknown[] | false, next: () => Awaitable<T>): Awaitable<T> {
  return pending ? Promise.all(pending).then(next) : next();
}

const collector: { copied: number; ballast?: unknown[] } = { copied: 0 };

/**
 * After a process has been idle, V8 leaves its heap so little room that every 64 MB of new arrays set off a full
 * collection, which halves the speed. It stops once a collection has seen the heap grow, so 32 MB are held for a while.
 * Half as much does not always set one off.
 */
function countCopied(bytes: number): void {
  collector.copied = (collector.copied + bytes) % 2 ** 32;
  collector.ballast =
    collector.copied > 2 ** 26 && collector.copied < 2 ** 28 ? (collector.ballast ?? new Array(2 ** 22)) : undefined;
}
