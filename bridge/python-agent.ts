// A Python function as an agent. python/nimgym/_agent.py answers its questions.

import { assumptions } from '../agents/external/protocol.js';
import { type Agent, entryOf, type FrameAgent, type Policy, type Reply } from '../src/agent/agent.js';
import { guard } from '../src/agent/guard.js';
import { type History, type Move, moveTo } from '../src/game/board.js';
import { groupsOf } from '../src/support/lists.js';
import type { Frame } from './frames.js';
import { ask } from './serve.js';

export type PythonTraits = Pick<FrameAgent, 'name' | 'frames' | 'bits' | 'heaps' | 'maxHeaps' | 'rules' | 'assumes'> & {
  /** Which of a call's several agents it is. */
  readonly place?: number;
};

/** An agent that never waits, as an environment's opponent had best be. */
export function pythonAgent({ place = 0, ...traits }: PythonTraits): FrameAgent {
  return {
    ...traits,
    move: (history) => answers([history], false, place)[0],
    moveBatch: (histories) => answers(histories, false, place),
    predict: (histories) => answers(histories, true, place),
  };
}

/** Under the terms of every outside agent: a sample of its answers is asked again, and results say what they assume. */
export const scoredAgent = (traits: PythonTraits): Agent =>
  guard(pythonAgent(traits), { assumes: assumptions(traits.frames, traits.assumes) });

/** Python is given arrays, so histories of one shape are asked together. Boards that splits outgrew are padded. */
function answers(histories: readonly History[], full: boolean, place: number): Reply[] {
  const shapeOf = (history: History) => history.length * 2 ** 20 + history[history.length - 1].length;
  const replies = new Array<Reply>(histories.length);
  for (const places of groupsOf([...histories.keys()], (i) => shapeOf(histories[i]))) {
    const frames = histories[places[0]].length;
    const heaps = histories[places[0]][frames - 1].length;
    const sizes = new Int32Array(places.length * frames * heaps);
    let at = 0;
    for (const i of places) for (const board of histories[i]) sizes.set(board, heaps * at++);
    const next = replyReader(ask({ value: { shape: [places.length, frames, heaps], full, place }, arrays: [sizes] }));
    for (const i of places) replies[i] = next();
  }
  return replies;
}

function replyReader(frame: Frame): () => Reply {
  const { count, entries } = frame.value as { count: number; entries: number | null };
  const moves = frame.take(Float64Array, 3 * count);
  const extras = entries !== null && {
    lengths: frame.take(Int32Array, count),
    cells: frame.take(Float64Array, 4 * entries),
    hasValue: frame.take(Uint8Array, count),
    values: frame.take(Float64Array, count),
  };
  let [i, at] = [-1, 0];
  return () => {
    i++;
    if (Number.isNaN(moves[3 * i])) return null;
    const reply: Move & { policy?: Policy; value?: number } = moveTo(moves[3 * i], moves[3 * i + 1], moves[3 * i + 2]);
    if (!extras) return reply;
    const { lengths, cells, hasValue, values } = extras;
    const entry = () => entryOf({ heap: cells[at++], to: cells[at++], rest: cells[at++] }, cells[at++]);
    if (lengths[i] >= 0) reply.policy = Array.from({ length: lengths[i] }, entry);
    if (hasValue[i]) reply.value = values[i];
    return reply;
  };
}
