import { applyMove, type Board, type History, isEmpty, type Move } from '../../../../src/game/board.js';
import { randomBoard, randomMove } from '../../../../src/game/draw.js';
import { randomBarrierBoard } from '../../../../src/game/family.js';
import { cancel, nimSum, winningMoves } from '../../../../src/game/solution.js';
import { type Random, randomStream } from '../../../../src/support/random.js';
import { headMoves } from '../../../constructed/rollout.js';
import type { MlpConfig } from './config.js';

/** The examples from `from` up to `to`. They are drawn independently, so a cut is as good as a random split. */
export interface Split {
  readonly from: number;
  readonly to: number;
}

export function splitsOf({ method, examples }: MlpConfig): Record<'train' | 'validation' | 'test', Split> {
  const tenth = Math.floor(examples / 10);
  const [trained, tested] = method === 'restoration' ? [examples - 2 * tenth, tenth] : [examples, 0];
  return {
    train: { from: 0, to: trained },
    validation: { from: trained, to: trained + tenth },
    test: { from: trained + tenth, to: trained + tenth + tested },
  };
}

/** A winning board, its first cancelling move to p, and a uniform legal move to p′: gives (p, p′). */
export function restorationExample(heaps: number, bits: number, random: Random): History {
  for (;;) {
    const start = randomBoard(heaps, bits, random);
    const teacher = cancel(start, nimSum(start));
    const previous = teacher && applyMove(start, teacher);
    const move = previous && randomMove(previous, random);
    if (move) return [previous, applyMove(previous, move)];
  }
}

function drawExample(config: MlpConfig, random: Random): History {
  const { heaps, bits } = config;
  if (config.method === 'restoration' && config.barrier) {
    const board = randomBarrierBoard(config.barrier, random).concat(new Array(heaps - config.barrier - 1).fill(0));
    return [board, board];
  }
  if (config.method === 'restoration') return restorationExample(heaps, bits, random);
  for (;;) {
    const board = randomBoard(heaps, bits, random);
    if (!isEmpty(board)) return [board];
  }
}

/** Gives an example by its number. The examples do not depend on `frames`, so both networks get the same ones. */
export function drawExamples(config: MlpConfig): (index: number) => History {
  const { heaps } = config;
  const random = randomStream(config.seed, 'examples');
  const boards = config.method === 'restoration' ? 2 : 1;
  const sizes = new Uint8Array(splitsOf(config).test.to * boards * heaps);
  for (let at = 0; at < sizes.length; ) {
    for (const board of drawExample(config, random)) for (const size of board) sizes[at++] = size;
  }
  function boardAt(place: number): Board {
    const board = new Array<number>(heaps);
    for (let heap = 0; heap < heaps; heap++) board[heap] = sizes[place * heaps + heap];
    return board;
  }
  return (index) => (boards === 2 ? [boardAt(2 * index), boardAt(2 * index + 1)] : [boardAt(index)]);
}

/** The label of a head is uniform on these moves. */
export function rightMoves({ method }: MlpConfig, history: History, head: number): Move[] {
  const board = history[history.length - 1];
  return method === 'restoration' ? winningMoves(board) : headMoves(board, head);
}
