// Resets and steps of each kind of environment as frames, in the order that its Python class takes them.
import type { AnyEnv, Info, Outcome, Own } from '../envs/env.js';
import type { Action, ResetRequest, TwoPlayerEnv, VectorEnv, VectorReset, VectorStep } from '../envs/index.js';
import type { Cells } from '../envs/spaces.js';
import type { Awaitable } from '../src/agent/agent.js';
import type { Frame, Message } from './frames.js';

export type HeldEnv = (AnyEnv | VectorEnv | TwoPlayerEnv) & Own;

export interface Steps {
  /** Comes before every call, and puts the environment where Python takes it to be. */
  follow?(hasReset: boolean): void;
  reset(request: ResetRequest): Awaitable<Message>;
  /** Action numbers come as the frame's array, and any other action as `move`. */
  step(frame: Frame, move?: Action): Awaitable<Message>;
}

/** `waits` is for an opponent that is an agent, which may answer asynchronously. */
export function stepsOf(env: HeldEnv, waits: boolean): Steps {
  if ('agents' in env) {
    return {
      reset(request) {
        env.reset(request);
        return turn(env);
      },
      step(frame, move = numberIn(frame)) {
        env.step(move);
        return turn(env);
      },
    };
  }
  return 'numEnvs' in env ? vectorSteps(env, waits) : singleSteps(env, waits);
}

const numberIn = (frame: Frame) => frame.take(Float64Array, 1)[0];

/** An episode's last step comes with what a plain `reset` gives, as a round trip costs more than a step. */
function singleSteps(env: AnyEnv & Own, waits: boolean): Steps {
  /** The end of the last episode, while the environment stands at the next start and Python may not. */
  let ended: unknown;
  function nextStart(): Outcome | undefined {
    ended = env.save();
    try {
      return env.reset();
    } catch {
      // The family has no start to draw. That is for `reset` to say, if it is ever asked to draw one.
    }
  }
  return {
    follow(hasReset) {
      if (ended && !hasReset) env.load(ended as never);
      else if (!ended && hasReset) env.reset();
      ended = undefined;
    },
    reset: (request) => (waits ? env.resetAsync(request).then(single) : single(env.reset(request))),
    step(frame, move = numberIn(frame)) {
      if (waits) return env.stepAsync(move).then(single);
      const result = env.step(move);
      return single(result, result.terminated ? nextStart() : undefined);
    },
  };
}

function turn(env: TwoPlayerEnv): Message {
  const { agents, agentSelection, rewards, terminations, truncations, infos } = env;
  return { value: { agents, agentSelection, rewards, terminations, truncations, infos, last: env.last(false) } };
}

function flagsOf({ deciding, role, illegal, opponentIllegal }: Info): number {
  return Number(deciding) | (Number(role === 'second') << 1) | (Number(illegal) << 2) | (Number(opponentIllegal) << 3);
}

const cellsOf = (observation: Cells | number) =>
  typeof observation === 'number' ? Int32Array.of(observation) : observation;

function arraysOf({ observation, info, reward = 0, terminated = false }: Outcome, hasNext: boolean) {
  const head = Int8Array.of(reward, Number(terminated), flagsOf(info), Number(hasNext));
  return [head, cellsOf(observation), info.actionMask];
}

/** `next` is the start of the episode that follows. */
function single(result: Outcome, next?: Outcome): Message {
  return { arrays: next ? arraysOf(result, true).concat(arraysOf(next, false)) : arraysOf(result, false) };
}

function endToEnd(rows: readonly Cells[]): Cells {
  const cells = new (rows[0] instanceof Int32Array ? Int32Array : Uint8Array)(rows.length * (rows[0]?.length ?? 0));
  for (let i = 0; i < rows.length; i++) cells.set(rows[i], i * rows[i].length);
  return cells;
}

/** Marks the flags of an episode that ended. */
const ENDED = 16;

/** Its two arrays are made once, since a new one costs as much as several games' steps. */
function vectorSteps(env: VectorEnv, waits: boolean): Steps {
  const [actions, flags] = [new Int32Array(env.numEnvs), new Uint8Array(env.numEnvs)];
  function shown({ observation, info, reward, terminated, truncated }: VectorReset & Partial<VectorStep>): Message {
    const arrays: ArrayBufferView[] = [observation, info.actionMask, info.deciding, info.episodeStart];
    if (!reward || !terminated || !truncated) return { arrays };
    arrays.push(reward, terminated, truncated, flags.fill(0));
    const [finals, masks]: Cells[][] = [[], []];
    for (let i = 0; i < flags.length; i++) {
      const final = info.finalInfo[i];
      if (final === null) continue;
      flags[i] = ENDED | flagsOf(final);
      finals.push(cellsOf(info.finalObservation[i] ?? 0));
      // The last mask of a game that is over is all zeros.
      if (truncated[i]) masks.push(final.actionMask);
    }
    if (env.autoresetMode === 'same-step') arrays.push(endToEnd(finals), endToEnd(masks));
    return { arrays };
  }
  return {
    reset: (request) => (waits ? env.resetAsync(request).then(shown) : shown(env.reset(request))),
    step(frame) {
      // A copy, since a Python opponent's answer overwrites the frame. An action that it cannot hold is illegal, as -1 is.
      const given = frame.take(Float64Array, actions.length);
      for (let i = 0; i < given.length; i++) actions[i] = (given[i] | 0) === given[i] ? given[i] : -1;
      return waits ? env.stepAsync(actions).then(shown) : shown(env.step(actions));
    },
  };
}
