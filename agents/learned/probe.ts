import type { Feed } from '../../src/agent/agent.js';
import { moveOf } from '../../src/game/board.js';
import { randomBoard, randomMove } from '../../src/game/draw.js';
import type { Ruleset } from '../../src/game/rules.js';
import { nimSum, solutionOf } from '../../src/game/solution.js';
import { randomStream } from '../../src/support/random.js';
import { fedBoards } from '../../src/tokens/protocol.js';
import { playOut } from './methods/boards.js';
import { argmax, evaluate, type Model, predict } from './models/model.js';
import type { Matrix, StoredWeights } from './tensor/ops.js';
import type { Config } from './trainer.js';

/** The boards behind the `accuracy` column of the metrics log: those of these uniform draws that are winning. */
export const PROBE = { heaps: 20, samples: 200, seed: 0 };
/** The random games, of as many heaps, behind the `diffAccuracy` column. */
const PROBE_GAMES = 20;

/** How well a network plays. Training logs this and never reads it. */
export function probe(
  { model, weights }: { model: Model; weights: StoredWeights },
  config: Config,
  rules: Ruleset,
): Record<string, number> {
  const { bits } = config;
  const solution = solutionOf(rules, bits);
  const random = randomStream(PROBE.seed, 'probe');
  const draw = () => randomBoard(model.heaps ?? PROBE.heaps, bits, random);
  const boards = Array.from({ length: PROBE.samples }, draw).filter((board) => solution.winningMoves(board).length > 0);
  if (boards.length === 0) return {};
  const { logits } = predict(model, weights, boards, bits);
  const actions = logits.length / boards.length;
  const move = (i: number) => moveOf(argmax(logits, i * actions, (i + 1) * actions), bits);
  const accuracy = boards.filter((board, i) => solution.isWinningMove(board, move(i))).length / boards.length;
  if (!config.feed) return { accuracy };

  // The share of boards, after a game's first, on which every bit of the reported difference of summaries is right.
  const play = () => playOut(draw(), (board) => randomMove(board, random));
  const games = Array.from({ length: PROBE_GAMES }, () => fedBoards(play(), config.feed as Feed));
  const reports = evaluate(
    model.ops,
    weights,
    (all) => model.forward(all, games.flat(), { bits, games }).diff as Matrix,
  );
  const diffs = games.flatMap((game) => game.map((board, i) => (i === 0 ? null : nimSum(board) ^ nimSum(game[i - 1]))));
  const reported = (i: number) =>
    reports.subarray(i * bits, (i + 1) * bits).reduce((sum, logit, bit) => sum + (logit > 0 ? 2 ** bit : 0), 0);
  const right = diffs.filter((diff, i) => diff === reported(i));
  return { accuracy, diffAccuracy: right.length / (diffs.length - games.length) };
}
