// What an agent can know at a point of a game, as one number. Histories that give the same number are merged.
import { type Agent, type FrameAgent, hasMemory, type MemoryAgent, type Reply } from '../../../agent/agent.js';
import { decideAll } from '../../../agent/decide.js';
import { isolated } from '../../../agent/guard.js';
import { type MemoryKey, memoryKey } from '../../../agent/memory-key.js';
import type { Move } from '../../../game/board.js';
import type { Meter } from '../../budget.js';
import { Ints, Pairs } from '../../tables.js';
import type { Boards } from './boards.js';

/** In place of the board before the first. */
export const NOWHERE = -1;
/** In place of the board that a winning move leaves. */
export const WRONG = -1;

/** The agent comes to move on `board`, from the board `from`, on which its memory was `memory`. */
export interface Arrival {
  readonly memory: number;
  readonly from: number;
  readonly board: number;
  /** Whether the agent's own play may come here too, so that the answer is worth keeping. */
  readonly keep: boolean;
}

export interface Memories {
  /** Whether its move depends on the last board alone. */
  readonly oneBoard: boolean;
  /** The work of one answer, which the caller charges. It is 0 if that is charged here. */
  readonly price: number;
  /** The memory once it has seen `board`. Before the first board the memory is 0. */
  after(memory: number, from: number, board: number, toMove: boolean): number;
  /** For each arrival, the lost board that the agent leaves, or WRONG. */
  answer(arrivals: readonly Arrival[]): Promise<number[]>;
}

export function memoriesOf(agent: Agent, boards: Boards, heaps: number, meter: Meter): Memories {
  return hasMemory(agent)
    ? ownMemories(isolated(agent), boards, heaps, meter)
    : frameMemories(agent, boards, heaps, meter);
}

function outcome(boards: Boards, id: number, reply: Reply): number {
  const board = boards.unpack(id);
  return boards.solution.isWinningMove(board, reply) ? boards.after(id, board, reply as Move) : WRONG;
}

/** Stored answers are shifted so that the 0 of an unset place means that none is known. */
const SHIFT = 3;
const PENDING = -2;

/** A memory is the boards before the current one that the agent's next request will hold. */
function frameMemories(agent: FrameAgent, boards: Boards, heaps: number, meter: Meter): Memories {
  const frames = agent.frames ?? Number.POSITIVE_INFINITY;
  // A path is a shorter path and one more board. Path 0 is empty.
  const paths = new Pairs();
  paths.add(NOWHERE, NOWHERE);
  function extend(path: number, board: number): number {
    const size = paths.size;
    const longer = paths.add(path, board);
    meter.keep((paths.size - size) / 2);
    return longer;
  }
  function boardsOn(path: number): number[] {
    const ids: number[] = [];
    for (let at = path; at > 0; at = paths.first.get(at)) ids.push(paths.second.get(at));
    meter.work(ids.length * heaps);
    return ids.reverse();
  }
  let last = { memory: 0, from: NOWHERE, after: 0 };

  const answers = new Ints();
  /** Where an arrival's answer is kept, or -1. Two arrivals share a place exactly when they are the same request. */
  function placeOf({ memory, from, board, keep }: Arrival): number {
    if (frames === 1) return board;
    return keep ? extend(extend(memory, from), board) : -1;
  }
  function request({ memory, from, board }: Arrival) {
    return (frames === 1 || from === NOWHERE ? [board] : [...boardsOn(memory), from, board]).map(boards.unpack);
  }
  return {
    oneBoard: frames === 1,
    price: 40 + 4 * heaps * Math.min(frames, 8),
    after(memory, from) {
      if (frames <= 2 || from === NOWHERE) return 0;
      if (memory !== last.memory || from !== last.from) {
        const kept = agent.frames === null ? null : [...boardsOn(memory), from].slice(2 - frames);
        last = { memory, from, after: kept ? kept.reduce(extend, 0) : extend(memory, from) };
      }
      return last.after;
    },
    async answer(arrivals) {
      const places = arrivals.map(placeOf);
      const unknown = [...places.keys()].filter((i) => {
        if (places[i] < 0) return true;
        if (answers.get(places[i]) !== 0) return false;
        answers.set(places[i], PENDING + SHIFT);
        return true;
      });
      const histories = unknown.map((i) => request(arrivals[i]));
      const replies = await decideAll(agent, histories);
      const results = new Array<number>(arrivals.length);
      unknown.forEach((i, n) => {
        results[i] = outcome(boards, arrivals[i].board, replies[n]);
        if (places[i] >= 0) answers.set(places[i], results[i] + SHIFT);
      });
      return places.map((place, i) => (place < 0 ? results[i] : answers.get(place) - SHIFT));
    },
  };
}

/** The most calls of `observe` whose results are kept. Later ones are repeated when they are needed again. */
const MAX_KEPT_CALLS = 2 ** 20;

function ownMemories(agent: MemoryAgent, boards: Boards, heaps: number, meter: Meter): Memories {
  const ids = new Map<MemoryKey, number>();
  const memories: unknown[] = [];
  function idOf(memory: unknown): number {
    const key = memoryKey(memory);
    const length = typeof key === 'string' ? key.length : 0;
    meter.work(2 * length);
    const known = ids.get(key);
    if (known !== undefined) return known;
    meter.keepBytes(120 + 8 * length);
    ids.set(key, memories.length);
    return memories.push(memory) - 1;
  }
  idOf(agent.start);

  const [calls, afters, outcomes] = [new Pairs(), new Ints(), new Ints()];
  function observe(memory: number, board: number, toMove: boolean) {
    meter.work(40 + 8 * heaps);
    return agent.observe(memories[memory], boards.unpack(board), toMove);
  }
  return {
    oneBoard: false,
    price: 0,
    after(memory, _from, board, toMove) {
      meter.work(4);
      const call = calls.find(memory, 2 * board + Number(toMove));
      if (call >= 0) return afters.get(call);
      const seen = observe(memory, board, toMove);
      const unchanged = Object.is(seen.memory, memories[memory]);
      const after = unchanged ? memory : idOf(seen.memory);
      if (calls.size < MAX_KEPT_CALLS && (toMove || !unchanged)) {
        outcomes.push(toMove ? outcome(boards, board, seen.move) : WRONG);
        afters.push(after);
        calls.add(memory, 2 * board + Number(toMove));
      }
      return after;
    },
    answer: async (arrivals) =>
      arrivals.map(({ memory, board }) => {
        const call = calls.find(memory, 2 * board + 1);
        return call >= 0 ? outcomes.get(call) : outcome(boards, board, observe(memory, board, true).move);
      }),
  };
}
