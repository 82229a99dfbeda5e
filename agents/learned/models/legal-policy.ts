import { actionOf, type Board, legalMoves } from '../../../src/game/board.js';
import type { Ruleset } from '../../../src/game/rules.js';
import type { StoredWeights } from '../tensor/ops.js';
import { type Model, predict } from './model.js';

/** The most logits in one pass. They bound its memory. */
const MAX_LOGITS = 2 ** 18;

/**
 * For boards of one heap count: the softmax over the legal moves alone, in the order of `legalMoves`, and the value
 * from −1 to 1, which is 0 for a network without that head.
 */
export function legalPolicies(
  model: Model,
  weights: StoredWeights,
  boards: readonly Board[],
  bits: number,
  rules: Ruleset,
): { priors: number[]; value: number }[] {
  const actions = boards[0].length * 2 ** bits;
  const most = Math.ceil(MAX_LOGITS / actions);
  const passes = Array.from({ length: Math.ceil(boards.length / most) }, (_, i) =>
    boards.slice(i * most, (i + 1) * most),
  );
  return passes.flatMap((some) => {
    const { logits, values } = predict(model, weights, some, bits);
    return some.map((board, i) => {
      const own = legalMoves(board, rules).map((move) => logits[i * actions + actionOf(move, bits)]);
      const top = own.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
      const odds = own.map((logit) => Math.exp(logit - top));
      const sum = odds.reduce((a, b) => a + b, 0);
      return { priors: odds.map((odd) => odd / sum), value: Math.tanh((values?.[i] ?? 0) / 2) };
    });
  });
}
