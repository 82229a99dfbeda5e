// The environments that Python holds handles to.

import { type Action, make, makeVec, type ResetRequest, type TwoPlayerEnv, type VectorOptions } from '../envs/index.js';
import { actionCount, actionMask, type Layout, observationSpace, padded, writeView } from '../envs/observation.js';
import { DEFAULT_FAMILY } from '../envs/setup.js';
import { allocate, repeated, sizeOf } from '../envs/spaces.js';
import type { Agent, Awaitable } from '../src/agent/agent.js';
import { restsOf } from '../src/game/board.js';
import { checkRules, type RulesRecord, recordOf } from '../src/game/rules.js';
import { InputError } from '../src/support/errors.js';
import type { Frame, Message } from './frames.js';
import { type FamilyArgument, loaded, loadFamily } from './jobs.js';
import { type PythonTraits, pythonAgent } from './python-agent.js';
import { type HeldEnv, type Steps, stepsOf } from './steps.js';

/** What an environment and its copies are made from, so that they read its files and load its opponent once. */
interface Source {
  readonly origin: string;
  readonly options: VectorOptions;
  /** An opponent that was loaded for them. */
  readonly agent?: Agent;
}

interface Held extends Steps, Source {
  readonly env: HeldEnv;
}

const held = new Map<number, Held>();
export const heldBy = ({ handle }: Frame) => held.get(handle) as Held;

function sourceOf(origin: string): Source | undefined {
  for (const each of held.values()) if (each.origin === origin) return each;
}

async function close(handle: number, source: Source | undefined = held.get(handle)): Promise<Message> {
  held.delete(handle);
  if (source?.agent && !sourceOf(source.origin)) await source.agent.close?.();
  return {};
}

interface Opening {
  readonly id: 'Nim-v0';
  readonly origin: string;
  readonly abandoned: readonly number[];
  readonly options: { readonly numEnvs?: number; readonly opponent?: string | PythonTraits };
}

async function load({ origin, options: { opponent, ...given } }: Opening): Promise<Source> {
  const options = await loaded(given as object);
  if (typeof opponent === 'object') return { origin, options: { ...options, opponent: pythonAgent(opponent) } };
  if (opponent === undefined) return { origin, options };
  const isBuiltIn = /^\s*(optimal|random)\s*$/i.test(opponent);
  const agent = isBuiltIn ? undefined : await (await import('../agents/load.js')).loadAgent(opponent);
  return { origin, options: { ...options, opponent: agent ?? (opponent as 'random') }, agent };
}

async function open(opening: Opening, { handle }: Frame): Promise<Message> {
  const { id, origin, abandoned } = opening;
  for (const old of abandoned) await close(old);
  const source = sourceOf(origin) ?? (await load(opening));
  const { options } = source;
  try {
    // Every result is copied into a frame anyway.
    const made = 'numEnvs' in options ? makeVec(id, { ...options, copy: false }) : make(id, options);
    const env = made as HeldEnv;
    held.set(handle, { ...source, env, ...stepsOf(env, typeof options.opponent === 'object') });
    const { layout } = env;
    const [actions, { heaps, bits }] = [actionCount(layout), layout];
    return { value: { observation: observationSpace(layout), actions, heaps, bits } };
  } catch (error) {
    await close(handle, source);
    throw error;
  }
}

/** What fixes an environment's observations, as data for `observe`. */
function layoutOf({ layout }: HeldEnv) {
  const { rules, bits } = layout;
  const { shape } = observationSpace(layout);
  return { ...layout, rules: recordOf(rules, bits), rests: restsOf(bits, rules), shape, family: DEFAULT_FAMILY };
}

/** The observation and mask that an environment shows the player who is to move at the end of each history. */
function observe([given, [count, frames, heaps]]: [Layout & { rules: RulesRecord }, number[]], frame: Frame): Message {
  const layout = { ...given, rules: checkRules(given.rules) };
  if (heaps > layout.heaps) throw new InputError(`a board of ${heaps} heaps does not fit the policy's ${layout.heaps}`);
  const sizes = frame.take(Int32Array, count * frames * heaps);
  const space = observationSpace(layout);
  const [width, actions] = [sizeOf(space.shape), actionCount(layout)];
  const [observations, masks] = [allocate(repeated(space, count)), new Uint8Array(count * actions)];
  const boardAt = (n: number) => padded(layout, Array.from(sizes.subarray(n * heaps, (n + 1) * heaps)));
  for (let i = 0; i < count; i++) {
    const last = (i + 1) * frames - 1;
    const board = boardAt(last);
    const previous = frames > 1 ? boardAt(last - 1) : board;
    const view = { board, previous, toMove: true, unseen: Math.min(frames, 2), opening: frames <= 2 };
    writeView(observations, layout, view, i * width, (i + 1) * width);
    masks.set(actionMask(layout, board), i * actions);
  }
  return { arrays: [observations, masks] };
}

export const environmentCalls: Record<string, (value: never, frame: Frame) => Awaitable<Message>> = {
  open,
  close: (_, { handle }) => close(handle),
  layout: (_, frame) => ({ value: layoutOf(heldBy(frame).env) }),
  observe,
  reset: (request: ResetRequest, frame) => heldBy(frame).reset(request),
  step: (move: Action, frame) => heldBy(frame).step(frame, move),
  observeTurn: (agent, frame) => ({ arrays: Object.values((heldBy(frame).env as TwoPlayerEnv).observe(agent)) }),
  setFamily: async (family: FamilyArgument, frame) => ({
    value: heldBy(frame).env.setFamily(await loadFamily(family)),
  }),
};
for (const name of ['save', 'load', 'state', 'history', 'render']) {
  environmentCalls[name] = (value, frame) => ({ value: Reflect.get(heldBy(frame).env, name)(value) });
}
