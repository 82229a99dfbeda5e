import { checkInteger } from '../src/support/errors.js';
import { ResetNeeded } from './engine.js';
import type { Env, ResetResult, StepResult } from './env.js';
import { allocate, type Cells, repeated } from './spaces.js';

interface Hooks<From, To extends Cells | number> {
  readonly observationSpace: Env<To>['observationSpace'];
  afterReset(result: ResetResult<From>): ResetResult<To>;
  beforeStep?(): void;
  afterStep(result: StepResult<From>): StepResult<To>;
}

function wrap<From extends Cells | number, To extends Cells | number>(env: Env<From>, hooks: Hooks<From, To>): Env<To> {
  return {
    // A spread would lose the methods of an instance of a class.
    ...{ id: env.id, bits: env.bits, actionSpace: env.actionSpace, setFamily: (family) => env.setFamily(family) },
    ...{ state: () => env.state(), history: () => env.history(), render: () => env.render(), close: () => env.close() },
    observationSpace: hooks.observationSpace,
    reset: (request) => hooks.afterReset(env.reset(request)),
    resetAsync: async (request) => hooks.afterReset(await env.resetAsync(request)),
    step(action) {
      hooks.beforeStep?.();
      return hooks.afterStep(env.step(action));
    },
    async stepAsync(action) {
      hooks.beforeStep?.();
      return hooks.afterStep(await env.stepAsync(action));
    },
  };
}

/** The last `stackSize` observations, oldest first. The first one of an episode stands in for those before it. */
export function frameStack<Observation extends Cells | number>(env: Env<Observation>, stackSize: number): Env {
  const observationSpace = repeated(env.observationSpace, checkInteger('the stack size', stackSize, 1, 100_000));
  const frames = allocate(observationSpace);
  const width = frames.length / stackSize;
  /** Adds an observation so many times, and drops as many of the oldest. */
  function stacked<Result extends ResetResult<Observation>>(result: Result, times: number) {
    const cells = typeof result.observation === 'number' ? [result.observation] : (result.observation as Cells);
    frames.copyWithin(0, times * width);
    for (let place = stackSize - times; place < stackSize; place++) frames.set(cells, place * width);
    return { ...result, observation: frames.slice() };
  }
  return wrap<Observation, Cells>(env, {
    observationSpace,
    afterReset: (result) => stacked(result, stackSize),
    afterStep: (result) => stacked(result, 1),
  });
}

/** Truncates an episode that is still going after `maxEpisodeSteps` steps. */
export function timeLimit<Observation extends Cells | number>(
  env: Env<Observation>,
  maxEpisodeSteps: number,
): Env<Observation> {
  checkInteger('maxEpisodeSteps', maxEpisodeSteps, 1);
  let steps = 0;
  return wrap<Observation, Observation>(env, {
    observationSpace: env.observationSpace,
    afterReset(result) {
      steps = 0;
      return result;
    },
    beforeStep() {
      if (steps >= maxEpisodeSteps) throw new ResetNeeded('the episode is over; call reset');
    },
    afterStep: (result) => (++steps < maxEpisodeSteps || result.terminated ? result : { ...result, truncated: true }),
  });
}

/** Adds `info.episode` to the last step of each episode, and keeps the last `bufferLength` returns and lengths, oldest first. */
export function recordEpisodeStatistics<Observation extends Cells | number>(
  env: Env<Observation>,
  bufferLength = 100,
): Env<Observation> & Readonly<Record<'returnQueue' | 'lengthQueue', readonly number[]>> {
  checkInteger('the buffer length', bufferLength, 1);
  const returnQueue: number[] = [];
  const lengthQueue: number[] = [];
  let episode = { r: 0, l: 0 };
  const wrapped = wrap<Observation, Observation>(env, {
    observationSpace: env.observationSpace,
    afterReset(result) {
      episode = { r: 0, l: 0 };
      return result;
    },
    afterStep(result) {
      episode = { r: episode.r + result.reward, l: episode.l + 1 };
      if (!result.terminated && !result.truncated) return result;
      if (returnQueue.push(episode.r) > bufferLength) returnQueue.shift();
      if (lengthQueue.push(episode.l) > bufferLength) lengthQueue.shift();
      return { ...result, info: { ...result.info, episode } };
    },
  });
  return { ...wrapped, returnQueue, lengthQueue };
}
