// What a network says of boards, without a gradient.

import { entryOf, type Prediction } from '../../../src/agent/agent.js';
import { type Board, type History, legalMoves, type Move } from '../../../src/game/board.js';
import type { Ruleset } from '../../../src/game/rules.js';
import { groupsOf } from '../../../src/support/lists.js';
import { type Config, rulesOf } from '../trainer.js';
import { actionsOf } from './actions.js';
import { argmax, read, type WithWeights, withTensors } from './model.js';

/** The most logits in one pass, unless one board has more. They bound its memory. */
const MAX_LOGITS = 2 ** 18;

/** `pass` of each board, asked of batches that are alike by `kind` and hold about `most(board)` boards at most. */
export function inBatches<T>(
  boards: readonly Board[],
  kind: (board: Board) => unknown,
  most: (board: Board) => number,
  pass: (batch: Board[]) => T[],
): T[] {
  const results = new Array<T>(boards.length);
  for (const places of groupsOf([...boards.keys()], (i) => kind(boards[i]))) {
    while (places.length > 0) {
      const some = places.splice(0, Math.ceil(most(boards[places[0]])));
      for (const [k, result] of pass(some.map((i) => boards[i])).entries()) results[some[k]] = result;
    }
  }
  return results;
}

/** For each board, the logits of its moves, and its value from −1 to 1 if the network has that head. */
export function predict({ model, weights }: WithWeights, boards: readonly Board[], bits: number, rules: Ruleset) {
  const most = ({ length }: Board) => MAX_LOGITS / length / actionsOf(rules, bits).options.length;
  function pass(batch: Board[]) {
    const [logits, values] = withTensors(model.ops, weights, (tensors) => {
      const { logits, value } = model.forward(tensors, batch, { bits });
      return [read(logits), value && read(value)] as const;
    });
    const actions = logits.length / batch.length;
    return batch.map((_, i) => ({
      logits: logits.subarray(i * actions, (i + 1) * actions),
      ...(values && { value: Math.tanh(values[i] / 2) }),
    }));
  }
  return inBatches(boards, (board) => board.length, most, pass);
}

export function softmax(logits: ArrayLike<number>): number[] {
  const top = logits[argmax(logits)];
  const odds = Array.from(logits, (logit) => Math.exp(logit - top));
  const sum = odds.reduce((a, b) => a + b, 0);
  return odds.map((odd) => odd / sum);
}

/** On the last board of each history: the move of the first largest logit, their softmax, and the value if it has one. */
export function predictions(
  network: WithWeights,
  histories: readonly History[],
  config: Config,
): (Move & Prediction)[] {
  const [rules, boards] = [rulesOf(config), histories.map((history) => history[history.length - 1])];
  const { move } = actionsOf(rules, config.bits);
  return predict(network, boards, config.bits, rules).map(({ logits, ...value }) => ({
    ...move(argmax(logits)),
    policy: softmax(logits).map((chance, action) => entryOf(move(action), chance)),
    ...value,
  }));
}

/** The softmax over each board's legal moves alone, in the order of `legalMoves`, and its value, or else 0. */
export function legalPolicies(network: WithWeights, boards: readonly Board[], bits: number, rules: Ruleset) {
  const { of } = actionsOf(rules, bits);
  return predict(network, boards, bits, rules).map(({ logits, value = 0 }, i) => ({
    priors: softmax(legalMoves(boards[i], rules).map((move) => logits[of(move)])),
    value,
  }));
}
