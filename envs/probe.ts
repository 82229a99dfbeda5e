// The three kinds of environment as the checker sees them: one game at a time, one action at a time.
import { InputError } from '../src/support/errors.js';
import type { Seed } from '../src/support/random.js';
import type { AnyEnv, Info, StepResult } from './env.js';
import type { Discrete, Space } from './spaces.js';
import type { TwoPlayerEnv } from './two-player.js';
import type { VectorEnv, VectorStep } from './vector.js';

/** What a reset or a step returned. The arrays in it are the environment's own, so a later change to them shows. */
export interface Frame extends Omit<StepResult<unknown>, 'info'> {
  readonly info: Partial<Info>;
  /** The first observation of the next episode, where that begins by itself. */
  readonly following?: unknown;
}

export interface Probe {
  readonly observationSpace: Space<unknown>;
  readonly actionSpace: Discrete;
  /** Whether a step after the end begins the next episode, rather than being a misuse. */
  readonly autoreset: boolean;
  reset(seed?: Seed): Promise<Frame>;
  step(action: number): Promise<Frame>;
}

/** Throws if the environment breaks its contract. */
export function insist(holds: boolean, fault: string): void {
  if (!holds) throw Object.assign(new Error(fault), { name: 'EnvFault' });
}

/** An environment of one's own needs no more than this to be checked. */
type Single = Pick<AnyEnv, 'observationSpace' | 'actionSpace' | 'reset' | 'step'>;
export type Checkable = Single | TwoPlayerEnv | VectorEnv;

type Calls = readonly ['reset' | 'resetAsync', 'step' | 'stepAsync'];
const UNDECIDED = { reward: 0, terminated: false, truncated: false };

/** With `wait`, the asynchronous calls are the ones made. */
export function probesOf(env: Checkable, wait: boolean): Probe[] {
  for (const key of ['observationSpace', 'actionSpace', 'reset', 'step'])
    insist(key in Object(env), `${key} is missing`);
  if ('agentIter' in env) return [twoPlayerProbe(env)];
  if ((Object(env).autoresetMode ?? 'same-step') !== 'same-step') {
    throw new InputError('checkEnv takes a vector whose autoresetMode is same-step');
  }
  const calls: Calls = wait ? ['resetAsync', 'stepAsync'] : ['reset', 'step'];
  if ('numEnvs' in env) return [...new Set([0, env.numEnvs - 1])].map((lane) => vectorProbe(env, lane, calls));
  return [singleProbe(env as AnyEnv, calls)];
}

function singleProbe(env: AnyEnv, [reset, step]: Calls): Probe {
  return {
    observationSpace: env.observationSpace,
    actionSpace: env.actionSpace,
    autoreset: false,
    reset: async (seed) => ({ ...UNDECIDED, ...(await env[reset]({ seed })) }),
    step: async (action) => ({ ...(await env[step](action)) }),
  };
}

function twoPlayerProbe(env: TwoPlayerEnv): Probe {
  function after(call: () => void): Frame {
    call();
    const turn = env.last();
    const illegal = Object.values(env.infos).some((info) => info.illegal);
    const total = Object.values(env.rewards).reduce((sum, reward) => sum + reward, 0);
    insist(total === 0, `the players' rewards add up to ${total}, not 0`);
    if (turn.terminated || turn.truncated) {
      for (const _ of env.agentIter(env.possibleAgents.length)) env.step(null);
      insist(env.agents.length === 0, 'a player is still in agents after the game ended and it stepped with null');
    }
    return { ...turn, info: { actionMask: turn.observation.actionMask, illegal } };
  }
  return {
    observationSpace: env.observationSpace(env.possibleAgents[0]),
    actionSpace: env.actionSpace(env.possibleAgents[0]),
    autoreset: false,
    reset: async (seed) => after(() => env.reset({ seed })),
    step: async (action) => after(() => env.step(action)),
  };
}

/** Follows one lane, while each of the others plays its first legal action. */
function vectorProbe(env: VectorEnv, lane: number, [reset, step]: Calls): Probe {
  let masks: Uint8Array | undefined;
  function row<Row extends Int32Array | Uint8Array>(cells: Row, i: number): Row {
    const width = cells.length / env.numEnvs;
    return cells.subarray(i * width, (i + 1) * width) as Row;
  }
  function frame({ observation, info }: Pick<VectorStep, 'observation' | 'info'>, starting: boolean): Frame {
    masks = info.actionMask;
    insist(env.observationSpace.contains(observation), 'an observation is outside observationSpace');
    insist(info.episodeStart[lane] === Number(starting), 'info.episodeStart is not 1 exactly where an episode starts');
    return {
      ...UNDECIDED,
      observation: env.singleObservationSpace.kind === 'Discrete' ? observation[lane] : row(observation, lane),
      info: { actionMask: row(masks, lane), deciding: info.deciding[lane] === 1 },
    };
  }
  return {
    observationSpace: env.singleObservationSpace,
    actionSpace: env.singleActionSpace,
    autoreset: true,
    reset: async (seed) => frame(await env[reset]({ seed }), true),
    async step(action) {
      const firstLegal = (i: number) => Math.max(0, masks ? row(masks, i).indexOf(1) : 0);
      const result = await env[step](
        Array.from({ length: env.numEnvs }, (_, i) => (i === lane ? action : firstLegal(i))),
      );
      const [terminated, truncated] = [result.terminated[lane] === 1, result.truncated[lane] === 1];
      const next = { ...frame(result, terminated || truncated), reward: result.reward[lane], terminated, truncated };
      if (!terminated && !truncated) return next;
      const [observation, info] = [result.info.finalObservation[lane], result.info.finalInfo[lane]];
      insist(observation != null && info != null, 'the final observation or info of an episode is lost');
      return { ...next, observation, info: info ?? {}, following: next.observation };
    },
  };
}
