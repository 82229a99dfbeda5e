import type { Agent, Feed, Reply } from '../agent/agent.js';
import { type Board, bitLength } from '../game/board.js';
import type { RulesSpec } from '../game/rules.js';
import type { Controller } from './controller.js';
import { isFed } from './protocol.js';

/** A row's best move, to size `to`, and how much it wants to be played. */
export interface Bid {
  readonly to: number;
  readonly score: number;
}

/**
 * A player of the `replay` protocol. The scan updates a state row by row; in the replay each row bids, and the first
 * best bid is played. All functions are pure, and the state is plain data.
 */
export interface Bidder<State = unknown> {
  readonly name: string;
  /** The game that it was made for. */
  readonly rules?: RulesSpec;
  /** The widest rows it reads. Without this it reads every width. */
  readonly bits?: number;
  /** False if its states are real numbers, which no reachability search can exhaust. */
  readonly finite?: boolean;
  readonly start: State;
  /** One row of the scan. */
  step(state: State, row: number): State;
  /** The SEP that ends the scan. Without this the state stays. */
  latch?(state: State): State;
  /** One row of the replay, before it bids. Without this the state is held. */
  stream?(state: State, row: number): State;
  bid(state: State, row: number): Bid | null;
  /** The SEP that ends the replay: gives the state that the next board starts from. Without this it is `start`. */
  carry?(state: State): State;
}

interface Best {
  readonly heap: number;
  readonly to: number;
  readonly score: number;
}

/** The one rule of the auction: a bid leads only if it is strictly higher than every bid before it. */
export function outbids(bid: Bid | null, best: { readonly score: number } | null): bid is Bid {
  return bid !== null && (best === null || bid.score > best.score);
}

const moveOfBest = (best: Best | null): Reply => best && { heap: best.heap, to: best.to };

/** One board through the whole protocol, from `from`: the move, and the state that the next board starts from. */
export function playBoard<State>(bidder: Bidder<State>, from: State, board: Board): { memory: State; move: Reply } {
  let state = from;
  for (let heap = 0; heap < board.length; heap++) state = bidder.step(state, board[heap]);
  if (bidder.latch) state = bidder.latch(state);
  let best = null as Best | null;
  for (let heap = 0; heap < board.length; heap++) {
    if (bidder.stream) state = bidder.stream(state, board[heap]);
    const bid = bidder.bid(state, board[heap]);
    if (outbids(bid, best)) best = { heap, to: bid.to, score: bid.score };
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
export function bidderController<State>(bidder: Bidder<State>): Controller<BidderState<State>> {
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
      const leader = outbids(bid, best) ? { heap: idx, to: bid.to, score: bid.score } : best;
      return { state: { mode, state: next, idx: idx + 1, best: leader }, output: null };
    },
  };
}

/** r in the paper: the bits of a register that counts up to `heaps`. */
export const indexBits = (heaps: number): number => bitLength(heaps);

const bidders = new WeakMap<Agent, Bidder>();

/** The agent that plays `bidder`. One that carries nothing from board to board reads a single frame. */
export function bidderAgent<State>(bidder: Bidder<State>, feed: Feed = 'decision'): Agent {
  const traits = { name: bidder.name, rules: bidder.rules, bits: bidder.bits, feed };
  const agent: Agent = bidder.carry
    ? {
        ...traits,
        start: bidder.start,
        observe: (memory, board, toMove) =>
          isFed(feed, toMove) ? playBoard(bidder, memory as State, board) : { memory, move: null },
      }
    : { ...traits, frames: 1, move: (history) => playBoard(bidder, bidder.start, history[history.length - 1]).move };
  bidders.set(Object.freeze(agent), bidder);
  return agent;
}

/**
 * The bidder behind an agent that `bidderAgent` made. An agent cannot declare one itself, and a changed copy has
 * none, so a proof about the bidder is always a proof about the code that plays.
 */
export function bidderOf(agent: Agent): Bidder | undefined {
  return bidders.get(agent);
}
