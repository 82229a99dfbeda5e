import type { FrameAgent, Reply } from '../../../../src/agent/agent.js';
import { type Board, type History, isEmpty } from '../../../../src/game/board.js';
import { cancelOrFallback } from '../../../../src/game/solution.js';
import { sumOfOutcomes } from '../../../constructed/rollout.js';
import type { Ops, StoredWeights } from '../../tensor/ops.js';
import { layoutOf, type MlpConfig } from './config.js';
import { type Policy, policyOf } from './network.js';

/** The first legal move with the largest logit; null on an empty board. */
export function bestLegalMove(logits: Float32Array, history: History): Reply {
  const board = history[history.length - 1];
  const sizes = logits.length / board.length;
  let best = -1;
  for (let heap = 0; heap < board.length; heap++) {
    for (let action = heap * sizes; action < heap * sizes + board[heap]; action++) {
      if (best < 0 || logits[action] > logits[best]) best = action;
    }
  }
  return best < 0 ? null : { heap: Math.floor(best / sizes), to: best % sizes };
}

/** For each board, 1 if the first player wins when both sides follow `policy`. The games advance together. */
export function learnedOutcomes(policy: Policy, boards: readonly Board[]): number[] {
  const games = boards.map((board) => ({ board: [...board], outcome: 0 }));
  for (let open = games; open.length > 0; open = open.filter(({ board }) => !isEmpty(board))) {
    const moves = policy.choose(
      open.map(({ board }) => [board]),
      bestLegalMove,
    );
    for (const [i, move] of moves.entries()) {
      if (move === null) continue;
      open[i].board[move.heap] = move.to;
      open[i].outcome ^= 1;
    }
  }
  return games.map(({ outcome }) => outcome);
}

/** The `rollout` agent with learned heads. */
function rolloutMoves(heads: readonly Policy[], histories: readonly History[]): Reply[] {
  const boards = histories.map((history) => history[history.length - 1]);
  const outcomes = heads.map((policy) => learnedOutcomes(policy, boards));
  return boards.map((board, i) => cancelOrFallback(board, sumOfOutcomes(outcomes.map((ofHead) => ofHead[i]))));
}

/** In play, as in the paper's games and rollouts, illegal moves are masked. */
export function mlpAgent(ops: Ops, config: MlpConfig, weights: StoredWeights, name: string): FrameAgent {
  const { frames, heads } = layoutOf(config);
  const policies = Array.from({ length: heads }, (_, head) => policyOf(ops, config, weights, head));
  const moveBatch = (histories: readonly History[]) =>
    config.method === 'restoration' ? policies[0].choose(histories, bestLegalMove) : rolloutMoves(policies, histories);
  return {
    name,
    frames,
    heaps: config.heaps,
    bits: config.bits,
    move: (history) => moveBatch([history])[0],
    moveBatch,
    close() {
      for (const policy of policies) policy.dispose();
    },
  };
}
