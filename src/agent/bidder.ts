import { type Board, bitLength, type History } from '../game/board.js';
import { InputError, parseChoice, quote, show } from '../support/errors.js';
import { type Agent, type Bid, type Bidder, FEEDS, type Feed, type Prediction, type Reply } from './agent.js';
import type { Controller } from './controller.js';
import { asMove, derived, isPending, isTrusted, PURE, trust } from './guard.js';
import { isUnchanged, plainCopy } from './memory-key.js';
import { isFed } from './protocol.js';

export type { Bid, Bidder };

/** One call of a bidder's code, as a message names it. */
export function callText({ name }: Pick<Bidder, 'name'>, part: string, state: unknown, row?: number): string {
  return `agent ${quote(name)}: ${part}(${show(state)}${row === undefined ? '' : `, ${row}`})`;
}

const checked = new WeakSet<object>();

/** Someone else's bidder with its parts read once and its bids checked and copied. One of ours stays as it is. */
export function checkedBidder<State>(given: Bidder<State>, name = given?.name ?? 'unnamed'): Bidder<State> {
  if (isTrusted(given) || (checked.has(given) && name === given.name)) return given;
  const { rules, bits, finite, start, step, latch, stream, bid, carry } = Object(given) as Bidder<State>;
  const parts = [step, bid, ...[latch, stream, carry].filter(Boolean)];
  if (parts.some((part) => typeof part !== 'function')) {
    throw new InputError(
      `a bidder is {start, step, bid}, and latch, stream and carry are functions too, not ${show(given)}`,
    );
  }
  const bidder: Bidder<State> = Object.freeze({
    ...{ name, rules, bits, finite, start },
    step: step.bind(given),
    latch: latch ? latch.bind(given) : undefined,
    stream: stream ? stream.bind(given) : undefined,
    carry: carry ? carry.bind(given) : undefined,
    bid(state: State, row: number) {
      if (isPending(state))
        throw new InputError(`agent ${quote(name)} has a promise for a state; a bidder cannot be asynchronous`);
      const made = bid.call(given, state, row);
      if (made === null) return null;
      const [move, score] = [asMove({ heap: 0, to: made?.to, rest: made?.rest }), made?.score];
      // Adding 0 turns -0 into 0.
      if (move && typeof score === 'number' && !Number.isNaN(score))
        return { to: move.to, rest: move.rest, score: score + 0 };
      throw new InputError(
        `${callText({ name }, 'bid', state, row)} returned ${show(made)}. A bid is null or {to, score}, and ${move ? 'its score is not a number' : 'to is a whole number'}.`,
      );
    },
  });
  checked.add(bidder);
  return bidder;
}

type Best = Bid & { readonly heap: number };

/** The one rule of the auction: a bid leads only if it is strictly higher than every bid before it. */
function outbids(bid: Bid | null, best: { readonly score: number } | null): bid is Bid {
  return bid !== null && (best === null || bid.score > best.score);
}

const moveOfBest = (best: Best | null): Reply =>
  best && { heap: best.heap, to: best.to, ...(best.rest && { rest: best.rest }) };

const leading = (heap: number, { to, rest, score }: Bid): Best =>
  rest ? { heap, to, rest, score } : { heap, to, score };

/** One board through the whole protocol, from `from`: the move, and the state that the next board starts from. */
export function playBoard<State>(bidder: Bidder<State>, from: State, board: Board): { memory: State; move: Reply } {
  if (bidder.play) return { memory: from, move: bidder.play(board) };
  let state = from;
  for (let heap = 0; heap < board.length; heap++) state = bidder.step(state, board[heap]);
  if (bidder.latch) state = bidder.latch(state);
  let best = null as Best | null;
  for (let heap = 0; heap < board.length; heap++) {
    if (bidder.stream) state = bidder.stream(state, board[heap]);
    const bid = bidder.bid(state, board[heap]);
    if (outbids(bid, best)) best = leading(heap, bid);
  }
  return { memory: bidder.carry ? bidder.carry(state) : bidder.start, move: moveOfBest(best) };
}

export interface BidderState<State> {
  readonly mode: 'scan' | 'replay';
  readonly state: State;
  readonly idx: number;
  readonly best: Best | null;
}

/** `playBoard`, one token at a time. */
export function bidderController<State>(given: Bidder<State>): Controller<BidderState<State>> {
  const bidder = checkedBidder(given);
  const scanning = (state: State): BidderState<State> => ({ mode: 'scan', state, idx: 0, best: null });
  return {
    name: bidder.name,
    protocol: 'replay',
    rules: bidder.rules,
    bits: bidder.bits,
    start: scanning(bidder.start),
    step({ mode, state, idx, best }, token) {
      if (token === 'RESET') return { state: scanning(bidder.start), output: null };
      if (mode === 'scan') {
        if (token !== 'SEP') return { state: scanning(bidder.step(state, token)), output: null };
        return {
          state: { mode: 'replay', state: bidder.latch ? bidder.latch(state) : state, idx, best },
          output: null,
        };
      }
      if (token === 'SEP') {
        const next = bidder.carry ? bidder.carry(state) : bidder.start;
        return { state: scanning(next), output: { move: moveOfBest(best) } };
      }
      const next = bidder.stream ? bidder.stream(state, token) : state;
      const bid = bidder.bid(next, token);
      const leader = outbids(bid, best) ? leading(idx, bid) : best;
      return { state: { mode, state: next, idx: idx + 1, best: leader }, output: null };
    },
  };
}

/** r in the paper: the bits of a register that counts up to `heaps`. */
export const indexBits = (heaps: number): number => bitLength(heaps);

/** The agent that plays `bidder`. One that carries nothing from board to board reads a single frame. */
export function bidderAgent<State>(given: Bidder<State>, named: Feed = 'decision'): Agent {
  return agentOf(given, named);
}

/** A network's policy and value on the last board of each history. */
export type Predictor = (histories: readonly History[]) => Promise<readonly (Prediction | null)[]>;

/** `move`, and a `predict` that gives those same moves with what `predictor` says. */
export function withPredictions(move: (history: History) => Reply, predictor?: Predictor) {
  if (!predictor) return { move };
  const predict = async (histories: readonly History[]) =>
    (await predictor(histories)).map((prediction, i) => {
      const played = move(histories[i]);
      return played && { ...prediction, ...played };
    });
  return { move, predict };
}

/** What only our own agents have. */
type Own = Pick<Agent, 'model' | 'underRules' | 'atWidth'>;

/** `bidderAgent` for the bidder of a model, or of an agent that has other forms. */
export function agentOf<State>(given: Bidder<State>, named: Feed, own?: Own, predictor?: Predictor): Agent {
  const [bidder, feed] = [checkedBidder(given), parseChoice('feed', named, FEEDS)];
  const { name, rules, bits, start } = bidder;
  const isOurs = isTrusted(bidder);
  const kept = isOurs || bidder.finite === false ? start : plainCopy(start, () => `agent ${quote(name)}: start`);
  function play(from: State, board: Board) {
    const played = playBoard(bidder, from, board);
    if (kept === start || isUnchanged(start, kept)) return played;
    throw new InputError(
      `agent ${quote(name)} changed its start in place, to ${show(start)}; a bidder must leave its arguments as they are`,
    );
  }
  const traits = { name, rules, bits, feed, bidder, ...own, ...(!isOurs && { assumes: [PURE] }) };
  const agent: Agent = bidder.carry
    ? {
        ...traits,
        start,
        observe: (memory, board, toMove) =>
          isFed(feed, toMove) ? play(memory as State, board) : { memory, move: null },
      }
    : {
        ...traits,
        frames: 1,
        ...withPredictions((history) => play(start, history[history.length - 1]).move, predictor),
      };
  return derived(isOurs ? trust(agent) : agent);
}
