import { type Board, type History, type Move, moveTo } from '../game/board.js';
import type { Ruleset, RulesRecord, RulesSpec } from '../game/rules.js';

export type Awaitable<T> = T | Promise<T>;

/** A probability for each of some moves. They sum to 1, and the moves need not be legal. */
export type Policy = readonly Entry[];
type Entry =
  | readonly [heap: number, to: number, probability: number]
  | readonly [heap: number, to: number, rest: number, probability: number];

export const entryOf = ({ heap, to, rest = 0 }: Move, chance: number): Entry =>
  rest === 0 ? [heap, to, chance] : [heap, to, rest, chance];
export const moveIn = (entry: Entry): Move => moveTo(entry[0], entry[1], entry.length === 4 ? entry[2] : 0);
export const chanceIn = (entry: Entry): number => entry[entry.length - 1];

/** What an agent that reads one board may add to its move. `accuracy` scores it, and mastery does not. */
export interface Prediction {
  readonly policy?: Policy;
  /** From −1 to 1, for the player to move. */
  readonly value?: number;
}

/** What an agent answers. No move, or an illegal one, is a failure to be scored and never an exception. */
export type Reply = (Move & Prediction) | null;

/** Which boards a token controller is given: those where it is to move, or all of them. */
export const FEEDS = ['decision', 'post-move'] as const;
export type Feed = (typeof FEEDS)[number];

/** A row's best move, to size `to` and in a split also `rest`, and how much it wants to be played. */
export interface Bid {
  readonly to: number;
  readonly rest?: number;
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
  /** For a bidder of ours that carries nothing: the move of the whole protocol, found faster. */
  play?(board: Board): Reply;
}

/** The inside of an agent as plain data: a table machine, a bitwise machine or a network, as `format` says. */
export interface Model {
  readonly format: string;
  readonly version: number;
  /** Free text, such as how it was made. */
  readonly about?: string;
  /** The game that it plays. Version 1 leaves out NIM. */
  readonly rules?: RulesRecord;
  /** Without this it reads every width. */
  readonly bits?: number;
}

interface Traits {
  readonly name: string;
  /** The game that it was made for, which is then the default wherever it plays. */
  readonly rules?: RulesSpec;
  /** What its play is derived from, by `modelAgent` or `bidderAgent`. Beside a `move` of your own they are ignored. */
  readonly model?: Model;
  readonly bidder?: Bidder;
  /** For a network that has no model: why not, as a clause. */
  readonly opaque?: string;
  /** For a built-in agent that can play any game: itself, in this one. */
  underRules?(rules: Ruleset): Agent;
  /** The widest heaps it reads. Without this it reads every width. */
  readonly bits?: number;
  /** The one heap count it reads. Without this it reads every count up to `maxHeaps`. */
  readonly heaps?: number;
  readonly maxHeaps?: number;
  /** The most stones that a board may hold. */
  readonly maxStones?: number;
  /** Set for token controllers alone; every result of theirs states it. */
  readonly feed?: Feed;
  /** What a result about this agent takes on trust, in words. */
  readonly assumes?: readonly string[];
  /** For an agent whose play may depend on how many leading zero bits it reads: itself, at this width. */
  atWidth?(bits: number): Agent;
  /** Called after an evaluation. Throws if the agent turns out not to be deterministic. */
  recheck?(): Awaitable<void>;
  /** Frees what the agent holds, such as a child process. Whoever loaded the agent calls it. */
  close?(): Awaitable<void>;
}

/** An agent that is handed the last `frames` boards of the history, or all of them if `frames` is null. */
export interface FrameAgent extends Traits {
  readonly frames: number | null;
  move(history: History): Awaitable<Reply>;
  /** The same answers as `move`, for many histories at once. */
  moveBatch?(histories: readonly History[]): Awaitable<readonly Reply[]>;
  /** The same moves with their policies and values, for an agent that saves work by leaving those out elsewhere. */
  predict?(histories: readonly History[]): Awaitable<readonly Reply[]>;
}

/**
 * An agent that is shown each board of the game in turn. Its memory is plain data (JSON values and typed arrays)
 * that `observe` never changes, so that the evaluator can branch on it and merge equal values.
 */
export interface MemoryAgent<Memory = unknown> extends Traits {
  readonly start: Memory;
  /** `toMove` says whether the agent is to move on `board`. If it is not, `move` is ignored. */
  observe(memory: Memory, board: Board, toMove: boolean): { readonly memory: Memory; readonly move: Reply };
}

/** A deterministic function from a history to a move or none. */
export type Agent = FrameAgent | MemoryAgent;

export function hasMemory(agent: Agent): agent is MemoryAgent {
  return 'observe' in agent;
}

export function readsOneBoard(agent: Agent): agent is FrameAgent & { readonly frames: 1 } {
  return !hasMemory(agent) && agent.frames === 1;
}
