// The one place where a game is played. Self-play uses it, so it may not import a solution, however indirectly.
import {
  actionOf,
  applyInPlace,
  applyMove,
  type Board,
  countMoves,
  type History,
  isLegal,
  isOver,
  type Move,
  moveAt,
  moveOf,
} from '../src/game/board.js';
import { describeFamily, type FiniteFamily, randomStart } from '../src/game/family.js';
import { makeBoard, makeMove } from '../src/game/notation.js';
import type { Ruleset } from '../src/game/rules.js';
import { grouped, InputError, show } from '../src/support/errors.js';
import type { Random } from '../src/support/random.js';

/** An action number, as `actionOf` gives it, or the move itself. Null is having no move, which is illegal. */
export type Action = number | Move | null;

/** A call that needs an episode, when there is none. Python raises Gymnasium's error of this name. */
export class ResetNeeded extends Error {
  override name = 'ResetNeeded';
}

const isWrapped = (value: unknown) => value instanceof Promise || Symbol.iterator in Object(value);

/** Plays one game after another. Side 0 moves first. A move allocates nothing, so `board` changes in place. */
export class Engine {
  board: number[] = [];
  /** The number of moves made, and the number that are legal on `board`. */
  plies = 0;
  moveCount = 0;
  /** Whether the side to move has lost by an illegal or missing move. */
  forfeited = false;
  /** The heap that the last move lowered, and its size before. */
  heap = 0;
  private from = 0;
  /** The latest split: how many moves were made with it, the place that its `rest` took, and the board's length before. */
  private split: { plies: number; place: number; length: number } | null = null;
  private first: Board = [];

  /** `log` is for an engine that is to keep its history: it gets the three numbers of every move. */
  constructor(
    readonly rules: Ruleset,
    private readonly log: number[] | null = null,
  ) {}

  start(board: Board): this {
    this.moveCount = countMoves(board, this.rules);
    this.board = board.slice();
    this.heap = 0;
    this.from = board[0];
    this.split = null;
    if (this.log) this.first = board.slice();
    this.plies = 0;
    this.forfeited = false;
    this.log?.splice(0);
    return this;
  }

  get mover(): number {
    return this.plies & 1;
  }

  get over(): boolean {
    return this.forfeited || this.moveCount === 0;
  }

  /** +1 for the winner and −1 for the loser; 0 until the game is over. */
  reward(side: number): number {
    if (!this.over) return 0;
    return (side === this.mover) === (this.rules.endValue > 0 && !this.forfeited) ? 1 : -1;
  }

  /** Makes `move`, which may be any value, and says whether it was legal. If it was not, the mover has lost. */
  play(move: unknown): boolean {
    if (isLegal(this.board, move, this.rules)) this.make(move);
    else this.forfeited = true;
    return !this.forfeited;
  }

  /** `play` for an environment's action. With `throw`, an illegal one throws and leaves the game as it was. */
  act(action: Action, bits: number, illegal: 'lose' | 'throw'): void {
    const { board, rules } = this;
    if (typeof action === 'number' && action >>> 0 === action && !rules.splits) {
      const heap = action >>> bits;
      const to = action - (heap << bits);
      if (heap < board.length && rules.allows(board[heap], to, 0)) return void this.lower(heap, to);
    }
    this.play(this.moveNamed(action, bits, illegal));
  }

  private moveNamed(action: Action, bits: number, illegal: 'lose' | 'throw'): Move | null {
    // A forgotten argument, index or await is a fault in the caller's code, and must not pass for a lost game.
    if (typeof action !== 'number' && (typeof action !== 'object' || isWrapped(action))) {
      throw new InputError(`an action is a number or {heap, to}, not ${show(action)}`);
    }
    const move = typeof action === 'number' ? moveOf(action, bits, this.rules) : action;
    // A split has one number, as the mask says: the one with the larger part first.
    const isSwapped = typeof action === 'number' && actionOf(move as Move, bits, this.rules) !== action;
    if (isSwapped || !isLegal(this.board, move, this.rules)) {
      if (illegal === 'lose') return null;
      const named = typeof action === 'number' ? `${action} (${makeMove(move)})` : makeMove(move);
      throw new InputError(`action ${named} is illegal on ${makeBoard(this.board)}`);
    }
    return move;
  }

  /** Makes entry `index` of the legal moves. */
  playAt(index: number): void {
    const { board, rules } = this;
    if (rules.splits) return void this.make(moveAt(board, index, rules));
    let heap = 0;
    let left = index;
    for (let count = rules.count(board[0]); left >= count; count = rules.count(board[++heap])) left -= count;
    this.lower(heap, rules.target(board[heap], left));
  }

  /** Makes a move that is known to be legal. */
  make({ heap, to, rest = 0 }: Move): void {
    this.lower(heap, to);
    if (rest === 0) return;
    this.moveCount += this.rules.count(rest);
    this.split = { plies: this.plies, length: this.board.length, place: applyInPlace(this.board, heap, to, rest) };
    this.log?.splice(-1, 1, rest);
  }

  /** All of a move that does not split. It is kept short, so that V8 inlines it into a vector's loop. */
  private lower(heap: number, to: number): void {
    const from = this.board[heap];
    this.moveCount += this.rules.count(to) - this.rules.count(from);
    this.board[heap] = to;
    this.heap = heap;
    this.from = from;
    this.plies++;
    this.log?.push(heap, to, 0);
  }

  /** The board before the last move; the start if there was none. */
  previous(): Board {
    const board = this.board.with(this.heap, this.from);
    const { split } = this;
    return split?.plies === this.plies && split.place >= 0 ? board.with(split.place, 0).slice(0, split.length) : board;
  }

  /** A copy of the board. */
  state(): Board {
    if (this.board.length === 0) throw new ResetNeeded('call reset before using the environment');
    return this.board.slice();
  }

  save(): object {
    return { ...this, rules: undefined, board: this.board.slice(), log: this.log?.slice() ?? null };
  }

  /** It takes over the arrays of `saved`. */
  load(saved: object): void {
    Object.assign(this, saved, { rules: this.rules });
  }

  /** Every board of the game, if the engine has a log. */
  history(): History {
    const [boards, log] = [[this.first.length > 0 ? this.first.slice() : this.state()] as Board[], this.log ?? []];
    for (let at = 0; at < log.length; at += 3) {
      boards.push(applyMove(boards[at / 3], { heap: log[at], to: log[at + 1], rest: log[at + 2] }));
    }
    return boards;
  }
}

/** Starts are drawn this many times. After that, each listed board is tried in turn. */
export const DRAWS = 1000;

/** The start to try after `attempt` others would not do; undefined when none is left. */
export function nextStart(family: FiniteFamily, attempt: number, random: Random): Board | undefined {
  if (attempt >= DRAWS) return family.kind === 'list' ? family.boards[attempt - DRAWS] : undefined;
  if (family.kind === 'list') return randomStart(family, random);
  // The same board as `randomStart` draws, several times faster: a power of two needs no rejection and no division.
  const board = new Array<number>(family.heaps);
  for (let heap = 0; heap < family.heaps; heap++) board[heap] = (random.next() * (1 << family.bits)) | 0;
  return board;
}

export function noStart(family: FiniteFamily, lacks: string): InputError {
  const tried = family.kind === 'list' ? '' : ` in ${grouped(DRAWS)} draws`;
  return new InputError(`no game from ${describeFamily(family)} ${lacks}${tried}`);
}

/** A uniform start among those that have a move. */
export function unfinishedStart(family: FiniteFamily, rules: Ruleset, random: Random): Board {
  for (let attempt = 0; ; attempt++) {
    const board = nextStart(family, attempt, random);
    if (!board) throw noStart(family, `had a move under ${rules.name}`);
    if (!isOver(board, rules)) return board;
  }
}
