// What a player is shown of a game: observations, masks and text.
import type { Feed } from '../src/agent/agent.js';
import { isFed, type Protocol, type Token } from '../src/agent/protocol.js';
import { type Board, restsOf } from '../src/game/board.js';
import type { Ruleset } from '../src/game/rules.js';
import { grouped } from '../src/support/errors.js';
import type { Engine } from './engine.js';
import { type Box, box, type Cells } from './spaces.js';

export const OBSERVATIONS = ['tokens', 'board', 'bits'] as const;

/** What fixes the spaces and masks of an environment for its whole life. */
export interface Layout {
  readonly rules: Ruleset;
  readonly observation: (typeof OBSERVATIONS)[number];
  readonly protocol: Protocol;
  readonly feed: Feed;
  readonly frames: 1 | 2;
  /** The most heaps on a board, those that splits add included. */
  readonly heaps: number;
  readonly bits: number;
}

export type View = Omit<SideView, 'engine' | 'side'>;

/** The view that one side has of whichever game `engine` is playing. */
export class SideView {
  constructor(
    readonly engine: Engine,
    public side: number,
  ) {}

  get board(): Board {
    return this.engine.board;
  }
  /** The board before the last move; the same as `board` before any move. */
  get previous(): Board {
    return this.engine.previous();
  }
  get toMove(): boolean {
    return this.engine.mover === this.side;
  }
  /** How many of those two boards arose since this side's last action: 0, 1 or 2. */
  get unseen(): number {
    return !this.toMove ? 1 : this.engine.forfeited ? 0 : Math.min(this.engine.plies + 1, 2);
  }
  /** Whether this side has yet to act in this game. */
  get opening(): boolean {
    return this.engine.plies <= this.side && this.unseen > 0;
  }
}

/** A row is its heap size. The other tokens follow the largest row, so that all of them index one embedding table. */
export function tokenIds(bits: number): { SEP: number; RESET: number; PAD: number } {
  return { SEP: 1 << bits, RESET: (1 << bits) + 1, PAD: (1 << bits) + 2 };
}

/** The tokens in an observation, without its padding, as a controller reads them. */
export function decodeTokens(observation: ArrayLike<number>, bits: number): Token[] {
  const { SEP, RESET, PAD } = tokenIds(bits);
  return Array.from(observation)
    .filter((id) => id !== PAD)
    .map((id) => (id === SEP ? 'SEP' : id === RESET ? 'RESET' : id));
}

const passesOf = (protocol: Protocol): number => (protocol === 'replay' ? 2 : 1);

export function observationSpace({ observation, protocol, feed, frames, heaps, bits }: Layout): Box {
  if (observation === 'board') return box(0, 2 ** bits - 1, [heaps], 'int32');
  if (observation === 'bits') return box(0, 1, [frames, heaps, bits], 'uint8');
  const boards = feed === 'post-move' ? 2 : 1;
  return box(0, tokenIds(bits).PAD, [1 + boards * passesOf(protocol) * (heaps + 1)], 'int32');
}

/** Overwrites `cells`, from `start` up to `end`. A short board is filled up with empty heaps, or with PAD. */
export function writeView(cells: Cells, layout: Layout, view: View, start = 0, end = cells.length): Cells {
  const { observation, feed, heaps, bits } = layout;
  let at = start;
  let filler = 0;
  if (observation === 'board') at = writeRows(cells, at, view.board);
  else if (observation === 'bits') {
    if (layout.frames === 2) at = writeBits(cells, at, view.previous, heaps, bits);
    at = writeBits(cells, at, view.board, heaps, bits);
  } else {
    const { SEP, RESET, PAD } = tokenIds(bits);
    if (view.opening) cells[at++] = RESET;
    if (view.unseen === 2 && isFed(feed, !view.toMove)) at = writeTokens(cells, at, view.previous, layout, SEP);
    if (view.unseen >= 1 && isFed(feed, view.toMove)) at = writeTokens(cells, at, view.board, layout, SEP);
    filler = PAD;
  }
  while (at < end) cells[at++] = filler;
  return cells;
}

// Each of these returns the place after what it wrote.

function writeRows(cells: Cells, at: number, board: Board): number {
  for (let heap = 0; heap < board.length; heap++) cells[at + heap] = board[heap];
  return at + board.length;
}

function writeBits(cells: Cells, at: number, board: Board, heaps: number, bits: number): number {
  for (let heap = 0; heap < heaps; heap++) {
    const size = heap < board.length ? board[heap] : 0;
    for (let bit = 0; bit < bits; bit++) cells[at + heap * bits + bit] = (size >> bit) & 1;
  }
  return at + heaps * bits;
}

function writeTokens(cells: Cells, start: number, board: Board, { protocol }: Layout, sep: number): number {
  let at = start;
  for (let pass = passesOf(protocol); pass > 0; pass--) {
    at = writeRows(cells, at, board);
    cells[at++] = sep;
  }
  return at;
}

/** Where heaps split, a game is played on a board that has all of its places from the start. */
export function padded({ rules, heaps }: Layout, board: Board): Board {
  return rules.splits ? Array.from({ length: heaps }, (_, heap) => board[heap] ?? 0) : board;
}

export const heapActions = ({ bits, rules }: Layout): number => 2 ** bits * restsOf(bits, rules);
export const actionCount = (layout: Layout): number => layout.heaps * heapActions(layout);

/** 1 at the action number of each legal move. */
export function actionMask(layout: Layout, board: Board): Uint8Array {
  const each = heapActions(layout);
  const mask = new Uint8Array(layout.heaps * each);
  for (let heap = 0; heap < board.length; heap++) writeMoves(mask, heap * each, board[heap], layout);
  return mask;
}

/** Marks, from `first` on, the moves of one heap. */
export function writeMoves(mask: Uint8Array, first: number, size: number, { rules, bits }: Layout): void {
  const count = rules.count(size);
  const rests = restsOf(bits, rules);
  if (count === size && size > 32 && !rules.splits) mask.fill(1, first, first + size);
  else for (let at = 0; at < count; at++) mask[first + rules.target(size, at) * rests + rules.rest(size, at)] = 1;
}

const MAX_ROWS = 100;
const MAX_STONES = 32;

/** One line for each heap: its number, its size and its stones. */
export function drawBoard(board: Board): string {
  const shown = board.slice(0, MAX_ROWS);
  const [left, right] = [shown.length - 1, Math.max(...shown)].map((most) => String(most).length);
  const lines = shown.map((size, heap) => {
    const stones = ' ●'.repeat(Math.min(size, MAX_STONES)) + (size > MAX_STONES ? ' …' : '');
    return `heap ${String(heap).padStart(left)}: ${String(size).padStart(right)}${stones}`;
  });
  if (board.length > MAX_ROWS) lines.push(`… and ${grouped(board.length - MAX_ROWS)} more heaps`);
  return lines.join('\n');
}
