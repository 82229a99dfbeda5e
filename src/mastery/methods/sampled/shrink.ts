import { type Board, moveTo, stones } from '../../../game/board.js';
import { endsOnItem, isStart, takesSeat, winnerOf } from '../../items.js';
import { playMatches, rematch } from '../../matches.js';
import { batchSize, boardAfter, type GameRecord, misplayed } from '../../record.js';
import type { Mastery } from '../../result.js';
import type { Task } from '../../task.js';
import { gameCost, matchCost, workFor } from './cost.js';

/** Negative if `a` is the easier to read: fewer moves, then fewer heaps, fewer that are not empty, fewer stones. */
export function compareGames(a: GameRecord, b: GameRecord): number {
  const filled = (game: GameRecord) => game.start.reduce((count, size) => count + Math.sign(size), 0);
  return (
    a.moves.length - b.moves.length ||
    a.start.length - b.start.length ||
    filled(a) - filled(b) ||
    stones(a.start) - stones(b.start)
  );
}

/** Replaces a failure by a smaller one for as long as it finds one, within a share of the work budget. */
export async function shrink(task: Task, mastery: Mastery, failure: GameRecord): Promise<GameRecord> {
  const { agent, solution, role } = task;
  let work = Math.min(workFor(task) / 2, 1_000_000 + 50 * failure.start.length);

  async function smallerAmong(games: GameRecord[], best: GameRecord): Promise<GameRecord | undefined> {
    if (mastery !== 'weak') {
      const items = games.filter((game) => compareGames(game, best) < 0 && endsOnItem(task, game, mastery));
      for (const game of items) work -= gameCost(agent, game);
      return (await misplayed(task, items))[0];
    }
    const matches = games
      .filter((game) => takesSeat(role, winnerOf(solution, game.start)))
      .map((game) => rematch(game, solution.rules));
    const turns = (best.moves.length >> 1) + 1;
    work -= matches.length * matchCost(agent, best.start.length, turns);
    const outcomes = await playMatches(task, matches, turns);
    return outcomes.map((outcome) => outcome.failure?.game).find((game) => game && compareGames(game, best) < 0);
  }

  let best = failure;
  let candidates = simpler(task, best);
  // Batches start small after a success, since the next candidates are then likely to succeed too.
  for (let size = 1; work > 0; size = Math.min(2 * size, 64, batchSize(gameCost(agent, best)))) {
    const games: GameRecord[] = [];
    for (let next = candidates.next(); !next.done; next = candidates.next()) if (games.push(next.value) === size) break;
    if (games.length === 0) break;
    work -= (games.length * (best.start.length + best.moves.length)) / 4;
    const smaller = await smallerAmong(games, best);
    if (smaller) [best, candidates, size] = [smaller, simpler(task, smaller), 1];
  }
  return best;
}

/** Stretches of `length` places: all of them, then halves, quarters and so on down to single places. */
function* stretches(length: number): Generator<[from: number, to: number]> {
  for (let size = length; size >= 1; size = size === 3 ? 2 : size >> 1) {
    for (let from = 0; from < length; from += size <= 2 ? 1 : size) yield [from, Math.min(length, from + size)];
  }
}

const LONG_BOARD = 256;

/** Changed games whose starts stay in the family, boldest first. They need not be legal. */
function* simpler({ solution, family }: Task, game: GameRecord): Generator<GameRecord> {
  const { start, moves } = game;
  if (family.kind !== 'list') {
    for (let kept = 0; kept < moves.length; kept += kept < 4 ? 1 : kept) {
      const later = boardAfter(game, moves.length - kept);
      if (isStart(family, later)) yield { start: later, moves: moves.slice(moves.length - kept) };
    }
  }
  for (const [from, to] of stretches(moves.length)) yield { start, moves: moves.toSpliced(from, to - from) };
  if (family.kind === 'list') return;

  const moved = new Set(moves.map((move) => move.heap));
  const idle = [...start.keys()].filter((heap) => !moved.has(heap));
  // A long board is first cut down in the middle, since there is no work for trying each of its heaps.
  for (let half = 2 ** 15; family.kind === 'any' && idle.length > LONG_BOARD && half >= 1; half >>= 1) {
    const middle = idle.length >> 1;
    if (half < middle) yield withoutHeaps(game, new Set(idle.slice(middle - half, middle + half)));
  }
  const filled = idle.filter((heap) => start[heap] > 0);
  for (const [from, to] of stretches(filled.length)) {
    const [board, emptied] = [start.slice(), filled.slice(from, to)];
    for (const heap of emptied) board[heap] = 0;
    const sizes = emptied.map((heap) => start[heap]);
    const size = solution.standIn(sizes, sizes.length > 1 ? 2 ** family.bits - 1 : sizes[0] - 1);
    if (size > 0) yield { start: board.with(filled[from], size), moves };
    yield { start: board, moves };
  }
  if (family.kind === 'any') {
    for (const [from, to] of stretches(idle.length)) {
      if (to - from < start.length) yield withoutHeaps(game, new Set(idle.slice(from, to)));
    }
  }
  for (let bit = family.bits - 1; bit >= 0; bit--) {
    const below = 2 ** bit - 1;
    yield resized(game, (size) => size & below);
    yield resized(game, (size) => ((size >> 1) & ~below) | (size & below));
  }
  for (const [heap, size] of start.entries()) {
    if (size > 1) yield { start: start.with(heap, size >> 1), moves };
    if (size > 2) yield { start: start.with(heap, size - 1), moves };
  }
}

function resized({ start, moves }: GameRecord, resize: (size: number) => number): GameRecord {
  return {
    start: start.map(resize),
    moves: moves.map(({ heap, to, rest = 0 }) => moveTo(heap, resize(to), resize(rest))),
  };
}

function withoutHeaps({ start, moves }: GameRecord, dropped: ReadonlySet<number>): GameRecord {
  const kept = [...start.keys()].filter((heap) => !dropped.has(heap));
  const board: Board = kept.map((heap) => start[heap]);
  const place = (heap: number) => (heap < start.length ? kept.indexOf(heap) : heap - dropped.size);
  return { start: board, moves: moves.map((move) => ({ ...move, heap: place(move.heap) })) };
}
