import { type Board, countMoves, type Move, moveOn } from '../../../../src/game/board.js';
import type { Ruleset } from '../../../../src/game/rules.js';
import { type Actions, actionsOf } from '../../models/actions.js';
import { argmax, type Reading } from '../../models/model.js';
import type { StoredWeights } from '../../tensor/ops.js';

/** How sharply the policy target prefers the better-scored moves. */
const SHARPNESS = 10;

/** What one ply of lookahead says about a batch of boards of one heap count. */
export interface Targets {
  /** For each board, the chance that its mover wins. */
  readonly value: Float32Array;
  /** For each board, a weight for each action. They sum to its best score: a lost board teaches no move. */
  readonly policy: Float32Array;
  /** For each board and action, its score; 0 if it is illegal. */
  readonly scores: Float32Array;
  readonly best: Move[];
  /** The successors that were valued, and the row tokens that they held. */
  readonly count: number;
  readonly tokens: number;
}

/** Scores each legal move by 1 minus the network's value of the board that it leaves. */
export function lookAhead(
  model: Reading,
  weights: StoredWeights,
  boards: readonly Board[],
  bits: number,
  rules: Ruleset,
): Targets {
  const actions = actionsOf(rules, bits);
  const { ids, count, taken, ends, starts } = successors(boards, rules, actions);
  const logits = model.values(weights, ids, count, bits);

  const width = boards[0].length * actions.options.length;
  const [policy, scores] = [new Float32Array(boards.length * width), new Float32Array(boards.length * width)];
  const [value, shares] = [new Float32Array(boards.length), new Float64Array(count)];
  const best = boards.map((_, i) => {
    let top = starts[i];
    for (let k = starts[i]; k < starts[i + 1]; k++) {
      // Who has won a finished game is the only fact about winning that training is given.
      shares[k] = ends[k] ? (1 - rules.endValue) / 2 : 1 / (1 + Math.exp(logits[k]));
      scores[i * width + taken[k]] = shares[k];
      if (shares[k] > shares[top]) top = k;
    }
    const topScore = shares[top];
    let sum = 0;
    for (let k = starts[i]; k < starts[i + 1]; k++) {
      shares[k] = Math.exp(SHARPNESS * (shares[k] - topScore));
      sum += shares[k];
    }
    for (let k = starts[i]; k < starts[i + 1]; k++) policy[i * width + taken[k]] = shares[k] * (topScore / sum);
    // Every board is either won or lost, so the target leans towards the nearer of the two.
    value[i] = (topScore + Math.round(topScore)) / 2;
    return actions.move(taken[top]);
  });
  return { value, policy, scores, best, count, tokens: ids.length };
}

/**
 * The board after each move, as time-major rows. Where heaps split, each has one more place, for the second part. Each
 * move has its action in `taken`, and a 1 in `ends` if it ends the game. Those of board i begin at `starts[i]`.
 */
function successors(boards: readonly Board[], rules: Ruleset, { of }: Actions) {
  const starts = [0];
  for (let i = 0; i < boards.length; i++) starts.push(starts[i] + countMoves(boards[i], rules));
  const [count, heaps] = [starts[boards.length], boards[0].length];
  const ids = new Int32Array((heaps + Number(rules.splits)) * count);
  const [taken, ends] = [new Int32Array(count), new Uint8Array(count)];
  for (let i = 0, k = 0; i < boards.length; i++) {
    const board = boards[i];
    for (let heap = 0; heap < heaps; heap++) {
      for (let at = starts[i]; at < starts[i + 1]; at++) ids[heap * count + at] = board[heap];
      const own = rules.count(board[heap]);
      const isAlone = own === starts[i + 1] - starts[i];
      for (let index = 0; index < own; index++, k++) {
        const move = moveOn(board, heap, index, rules);
        ids[heap * count + k] = move.to;
        if (move.rest) ids[heaps * count + k] = move.rest;
        taken[k] = of(move);
        if (isAlone && rules.count(move.to) + rules.count(move.rest ?? 0) === 0) ends[k] = 1;
      }
    }
  }
  return { ids, count, taken, ends, starts };
}

/** The share of boards on which the value head takes the same side as its target. */
export function valueAgreement(logits: ArrayLike<number>, { value }: Targets): number {
  let same = 0;
  for (let i = 0; i < value.length; i++) if (value[i] > 0.5 === logits[i] > 0) same++;
  return same / value.length;
}

/** Whether the largest logit is on a move that lookahead holds to win, on every board that has one. */
export function movesAgree(logits: ArrayLike<number>, { value, scores }: Targets): boolean {
  const actions = scores.length / value.length;
  return value.every(
    (target, i) => target <= 0.5 || scores[i * actions + argmax(logits, i * actions, (i + 1) * actions)] > 0.5,
  );
}
