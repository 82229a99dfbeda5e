import { type History, isLegal, type Move, moveOf } from '../../../../src/game/board.js';
import { isWinningMove, nimSum } from '../../../../src/game/solution.js';
import type { Ops, StoredWeights } from '../../tensor/ops.js';
import { argmax } from '../model.js';
import { layoutOf, type MlpConfig } from './config.js';
import { rightMoves, type Split, splitsOf } from './examples.js';
import { policyOf } from './network.js';

/** Ten epochs, evenly spread from the first to the last: 1, 23, 45, …, 178 and 200 in the paper. */
export function testEpochs(epochs: number): number[] {
  return [...new Set(Array.from({ length: 10 }, (_, i) => Math.round(1 + (i * (epochs - 1)) / 9)))];
}

/** Counts the wrong moves, and where their change (old size XOR new size) differs from the nim-sum. */
export function errorTally(bits: number) {
  const counts: Record<string, number> = { tested: 0, errors: 0, illegal: 0, lowestBitOnly: 0 };
  for (let k = 0; k < bits; k++) counts[`wrongBit${k}`] = 0;
  function add(history: History, move: Move): void {
    const board = history[history.length - 1];
    const wrong = board[move.heap] ^ move.to ^ nimSum(board);
    counts.tested++;
    if (isWinningMove(board, move)) return;
    counts.errors++;
    if (wrong === 1) counts.lowestBitOnly++;
    if (!isLegal(board, move)) counts.illegal++;
    for (let k = 0; k < bits; k++) counts[`wrongBit${k}`] += (wrong >> k) & 1;
  }
  return { counts, add };
}

/**
 * The held-out scores after an epoch. As in the paper the argmax is not masked, so an illegal move is an error.
 * `validation` is the mean over the heads. The test split, where there is one, is opened at `testEpochs` alone.
 */
export function heldOutScores(
  ops: Ops,
  config: MlpConfig,
  weights: StoredWeights,
  example: (index: number) => History,
  epoch: number,
): Record<string, number> {
  function eachMove({ from, to }: Split, head: number, visit: (history: History, move: Move) => void): void {
    const policy = policyOf(ops, config, weights, head);
    for (let start = from; start < to; start += config.batch) {
      const histories = Array.from({ length: Math.min(config.batch, to - start) }, (_, i) => example(start + i));
      policy.choose(histories, (logits, history) =>
        visit(history, moveOf(argmax(logits, 0, logits.length), config.bits)),
      );
    }
    policy.dispose();
  }
  const { validation, test } = splitsOf(config);
  const { heads } = layoutOf(config);
  let right = 0;
  for (let head = 0; head < heads; head++) {
    eachMove(validation, head, (history, move) => {
      if (rightMoves(config, history, head).some(({ heap, to }) => heap === move.heap && to === move.to)) right++;
    });
  }
  const scores = { validation: right / (heads * (validation.to - validation.from)) };
  if (test.from === test.to || !testEpochs(config.epochs).includes(epoch)) return scores;
  const { counts, add } = errorTally(config.bits);
  eachMove(test, 0, add);
  return { ...scores, test: (counts.tested - counts.errors) / counts.tested, ...counts };
}
