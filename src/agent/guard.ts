// The boundary between nimgym and code that someone else wrote. Whatever crosses it is checked and copied.

import type { Board, History, Move } from '../game/board.js';
import { makeBoard, makeGame } from '../game/notation.js';
import { checkInteger, InputError, quote, show } from '../support/errors.js';
import { type Agent, type Awaitable, type FrameAgent, hasMemory, type MemoryAgent, type Reply } from './agent.js';
import { oneByOne } from './decide.js';
import { copyOf, isUnchanged, memoryKey, plainCopy } from './memory-key.js';
import { recheck } from './recheck.js';

export const DETERMINISTIC = 'the agent is deterministic, which was checked on a sample only';
export const PURE =
  "the agent's code is pure: what it returns depends on the values of its arguments alone, which was checked on a sample only";

const trusted = new WeakSet<object>();

/** Marks an agent or a bidder as nimgym's own code. It is frozen, and a changed copy is not marked. */
export function trust<T extends object>(ours: T): T {
  trusted.add(Object.freeze(ours));
  return ours;
}

export const isTrusted = (value: object): boolean => trusted.has(value);

const guards = new WeakSet<Agent>();

/** All that decides an agent's moves. Its other keys are labels and limits, which a copy may change. */
const PLAY = 'move moveBatch predict observe start frames feed bits model bidder atWidth underRules'.split(' ');
/** Each agent whose play is derived from its model or bidder, by the function that plays. */
const derivations = new WeakMap<object, Agent>();
const playOf = (agent: Agent): object => (hasMemory(agent) ? agent.observe : agent.move);

export function derived(agent: Agent): Agent {
  derivations.set(playOf(agent), Object.freeze(agent));
  return agent;
}

/** The derived agent that plays exactly as this one, which may be a copy with other labels. */
function originalOf(agent: Agent): Agent | undefined {
  const original = derivations.get(playOf(agent));
  return original && PLAY.every((key) => Reflect.get(original, key) === Reflect.get(agent, key)) ? original : undefined;
}

/** The agent, if it is ours or a copy of ours that plays the same. */
export function asOurs(agent: Agent): Agent | undefined {
  if (isTrusted(agent)) return agent;
  const copy = { ...agent };
  const original = originalOf(copy);
  return original && isTrusted(original) ? trust(copy) : undefined;
}

/** An agent whose answers and whose `model` and `bidder` can be relied on: one of ours, or one behind a guard. */
export const guarded = (agent: Agent): Agent => (guards.has(agent) ? agent : (asOurs(agent) ?? guard(agent)));

/** What an agent says of itself, apart from how it plays. */
export function traitsOf({ name = 'unnamed', rules, bits, heaps, maxHeaps, maxStones, feed, assumes }: Agent) {
  return { name, rules, bits, heaps, maxHeaps, maxStones, feed, assumes };
}

/** Makes one call of the agent's code, on these histories. */
export type Caller = <T>(call: () => T, histories: readonly History[]) => T;

/**
 * The agent with its traits read once. It gets copies of the boards, its answers are checked and copied, and `recheck`
 * asks a sample of them again. It has no `model` or `atWidth`, by which a changed copy of one of ours would be proved as ours.
 */
export function guard(agent: Agent, stated: Pick<Partial<Agent>, 'name' | 'assumes'> = {}, caller?: Caller): Agent {
  const { move, observe } = Object(agent);
  if (typeof move !== 'function' && typeof observe !== 'function') {
    throw new InputError(
      `an agent is {frames, move} or {start, observe}, not ${show(agent)}; loadAgent, modelAgent, bidderAgent and controllerAgent make one`,
    );
  }
  const own = traitsOf(agent);
  const traits = { ...own, ...stated };
  const label = `agent ${quote(traits.name)}`;
  if (own.assumes && !Array.isArray(own.assumes)) throw new InputError(`${label}: assumes must be a list of sentences`);
  const call: Caller = caller ?? ((job) => job());
  const calls = hasMemory(agent) ? guardMemory(agent, label, call) : guardFrames(agent, label, call);
  const made: Agent = derived({
    ...traits,
    bidder: originalOf(agent)?.bidder,
    ...calls,
    async recheck() {
      await calls.recheck();
      await agent.recheck?.();
    },
    close: () => agent.close?.(),
  });
  guards.add(made);
  return made;
}

/** Whether a value, from this realm or another, has to be awaited. */
export const isPending = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | null)?.then === 'function';

function after<T, U>(value: Awaitable<T>, read: (value: T) => Awaitable<U>): Awaitable<U> {
  return isPending(value) ? Promise.resolve(value as Promise<T>).then(read) : read(value);
}

/** A fresh move, with the larger part of a split as `to`; undefined if `value` is no reply. A reply need not be a legal move. */
export function asMove(value: unknown): Move | null | undefined {
  if (value === null || value === undefined) return null;
  const { heap, to, rest = 0 } = value as Move;
  if (!(Number.isInteger(heap) && Number.isInteger(to) && Number.isInteger(rest))) return undefined;
  // Adding 0 turns -0 into 0.
  if (rest === 0 || to === 0) return { heap: heap + 0, to: to + rest + 0 };
  return { heap: heap + 0, to: Math.max(to, rest), rest: Math.min(to, rest) };
}

function readMove(value: unknown, label: string, history: History): Move | null {
  const move = asMove(value);
  if (move !== undefined) return move;
  throw new InputError(
    `${label} answered ${show(value)} on ${makeGame(history)}. A reply is {heap, to}, in whole numbers, or null.`,
  );
}

/** The move with a copy of its policy and value. `accuracy` checks those, and mastery does not read them. */
function readPrediction(reply: unknown, label: string, history: History): Reply {
  const move = readMove(reply, label, history);
  if (move === null) return null;
  const { policy, value } = reply as NonNullable<Reply>;
  const copy = Array.isArray(policy) ? policy.map((entry) => (Array.isArray(entry) ? [...entry] : entry)) : policy;
  return { ...move, ...(copy !== undefined && { policy: copy }), ...(value !== undefined && { value }) } as Reply;
}

/** A reply's move as text, by which a recheck compares it. */
export const replyText = (reply: Reply): string => JSON.stringify(asMove(reply));
const copyBoards = (history: History): History => history.map((board) => board.slice());

function guardFrames(agent: FrameAgent, label: string, call: Caller) {
  const { frames, move, moveBatch, predict } = agent;
  if (frames !== null) checkInteger(`the frames of ${label}`, frames, 1);
  const sample = recheck<History>(label);
  type Read = typeof readPrediction;

  function ask(history: History, read: Read): Awaitable<Reply> {
    const reply = call(() => move.call(agent, copyBoards(history)), [history]);
    return after(reply, (settled) => read(settled, label, history));
  }
  function askAll(histories: readonly History[], read: Read, batch?: FrameAgent['moveBatch']): Awaitable<Reply[]> {
    if (!batch) return oneByOne(histories, (history) => ask(history, read));
    return after(
      call(() => batch.call(agent, histories.map(copyBoards)), histories),
      (replies) => {
        if (!Array.isArray(replies) || replies.length !== histories.length) {
          const given = Array.isArray(replies)
            ? `${replies.length} moves`
            : `${show(replies)}, and not an array of moves`;
          throw new InputError(`${label} answered a batch of ${histories.length} with ${given}`);
        }
        // An agent that fills in one object for every reply has overwritten all but the last.
        const moves = replies.filter(Boolean);
        if (new Set(moves).size === moves.length)
          return histories.map((history, i) => read(replies[i], label, history));
        return oneByOne(histories, (history) => after(askAll([history], read, batch), ([reply]) => reply));
      },
    );
  }
  const noted =
    (read: Read): Read =>
    (value, _, history) => {
      const reply = read(value, label, history);
      sample.note(4 * history.length * history[0].length, () => [copyBoards(history), replyText(reply)]);
      return reply;
    };
  const [notedMove, notedPrediction] = [noted(readMove), noted(readPrediction)];
  return {
    frames,
    move: (history: History) => ask(history, notedMove),
    moveBatch: moveBatch && ((histories: readonly History[]) => askAll(histories, notedMove, moveBatch)),
    predict: (histories: readonly History[]) => askAll(histories, notedPrediction, predict ?? moveBatch),
    // A game asks `move`, so that is what the answers of a batch are held to.
    recheck: () => sample.run(async (histories) => (await askAll(histories, readMove)).map(replyText), makeGame),
  };
}

/** Within a game the agent is handed its own memory back, as it would be anywhere else. */
function guardMemory(agent: MemoryAgent, label: string, call: Caller) {
  type Question = [memory: unknown, board: Board, toMove: boolean];
  const { start, observe } = agent;
  const kept = plainCopy(start, () => `${label}: start`);
  const sample = recheck<Question>(label);

  function see(memory: unknown, board: Board, toMove: boolean) {
    const seen = call(() => observe.call(agent, memory, board.slice(), toMove), [[board]]);
    if (!('memory' in Object(seen))) {
      const given = `${observed(label, board)} returned ${show(seen)}`;
      throw new InputError(`${given}; it must return {memory, move}, and cannot be asynchronous`);
    }
    // Every game begins with this one value.
    if (memory === start && !isUnchanged(start, kept)) throw changedInPlace(label, board);
    return { memory: seen.memory, move: toMove ? readMove(seen.move, label, [board]) : null };
  }
  const copy = (memory: unknown, board: Board) => plainCopy(memory, () => memoryFrom(label, board));
  const answerOf = ({ move, memory }: ReturnType<typeof see>, board: Board) =>
    `${replyText(move)} and the memory ${memoryKey(copy(memory, board))}`;
  return {
    start,
    observe(memory: unknown, board: Board, toMove: boolean) {
      let seen: ReturnType<typeof see> | undefined;
      sample.note(4 * board.length, () => {
        const question: Question = [copy(memory, board), board.slice(), toMove];
        seen = see(memory, board, toMove);
        return [question, answerOf(seen, board)];
      });
      return seen ?? see(memory, board, toMove);
    },
    recheck() {
      if (!isUnchanged(start, kept)) throw changedInPlace(label);
      return sample.run(
        async (asked) => asked.map(([memory, board, toMove]) => answerOf(see(copyOf(memory), board, toMove), board)),
        ([, board]) => makeBoard(board),
      );
    },
  };
}

const observed = (label: string, board: Board) => `${label}: observe on ${makeBoard(board)}`;
const memoryFrom = (label: string, board: Board) => `${observed(label, board)} has a memory that`;

function changedInPlace(label: string, board?: Board): InputError {
  const place = board ? ` on ${makeBoard(board)}` : '';
  return new InputError(`${label} changes its memory in place${place}; observe must return a new value`);
}

/** The agent for a search that branches on memories and merges equal ones: its code sees only copies of them. */
export function isolated(agent: MemoryAgent): MemoryAgent {
  if (isTrusted(agent)) return agent;
  const label = `agent ${quote(agent.name)}`;
  return {
    ...agent,
    start: plainCopy(agent.start, () => `${label}: start`),
    observe(kept, board, toMove) {
      const lent = copyOf(kept);
      const { memory, move } = agent.observe(lent, board, toMove);
      if (!isUnchanged(lent, kept)) throw changedInPlace(label, board);
      return { memory: Object.is(memory, lent) ? kept : plainCopy(memory, () => memoryFrom(label, board)), move };
    },
  };
}
