import type { Feed } from '../../src/agent/agent.js';
import { fedBoards } from '../../src/agent/protocol.js';
import { type Board, bitsFor, legalMoves, type Move, randomBoard, randomMove } from '../../src/game/board.js';
import type { Ruleset } from '../../src/game/rules.js';
import { nimSum, solutionOf } from '../../src/solution/solution.js';
import { randomStream } from '../../src/support/random.js';
import { playOut } from './methods/boards.js';
import { actionsOf } from './models/actions.js';
import { argmax, evaluate, type WithWeights } from './models/model.js';
import { predict } from './models/predictions.js';
import type { Matrix } from './tensor/ops.js';
import type { Config } from './trainer.js';

/** The boards behind the `accuracy` column of the metrics log: those of these uniform draws that are winning. */
export const PROBE = { heaps: 20, samples: 200, seed: 0 };
/** The random games, of as many heaps, behind the `diffAccuracy` column. */
const PROBE_GAMES = 20;
/** For a run from listed starts: the most boards at or below them that are measured, and the most logits on them. */
export const MAX_BELOW = 4096;
const MAX_LOGITS = 2 ** 20;

/** How well a network plays: `accuracy` is of its largest logit, legal or not. Training logs this and never reads it. */
export function probe({ model, weights }: WithWeights, config: Config, rules: Ruleset): Record<string, number> {
  const { bits } = config;
  const solution = solutionOf(rules, bits);
  const { of, move } = actionsOf(rules, bits);
  const random = randomStream(PROBE.seed, 'probe');
  const draw = () => randomBoard(model.heaps ?? PROBE.heaps, bits, random);
  const boards = config.board ? boardsBelow(config.board as Board[]) : Array.from({ length: PROBE.samples }, draw);
  const outputs = predict({ model, weights }, boards, bits, rules).map((own, i) => ({ ...own, board: boards[i] }));
  const items = outputs.filter(({ board }) => solution.isItem(board));
  const share = (choose: (item: (typeof items)[number]) => Move) =>
    items.filter((item) => solution.isWinningMove(item.board, choose(item))).length / items.length;
  const accuracy = share(({ logits }) => move(argmax(logits)));
  if (config.board) {
    // These two are Zhou and Riis's: of the likeliest legal move, and of the value's sign on all boards.
    const legalAccuracy = share(({ board, logits }) =>
      legalMoves(board, rules).reduce((best, next) => (logits[of(next)] > logits[of(best)] ? next : best)),
    );
    const signs = outputs.filter(({ board, value = 0 }) => value > 0 === solution.isWinning(board));
    return { ...(items.length > 0 && { accuracy, legalAccuracy }), valueAccuracy: signs.length / boards.length };
  }
  if (items.length === 0) return {};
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

/** The boards at or below a start: all of them if they are few, and otherwise uniform draws below a uniform start. */
export function boardsBelow(starts: readonly Board[]): Board[] {
  const random = randomStream(PROBE.seed, 'probe');
  const most = Math.min(MAX_BELOW, Math.ceil(MAX_LOGITS / starts[0].length / 2 ** bitsFor(starts.flat())));
  const count = starts.reduce((sum, start) => sum + start.reduce((product, size) => product * (size + 1), 1), 0);
  if (count > most)
    return Array.from({ length: most }, () => random.pick(starts).map((size) => random.below(size + 1)));
  const grow = (heads: Board[], size: number) =>
    heads.flatMap((head) => Array.from({ length: size + 1 }, (_, to) => [...head, to]));
  const all = starts.flatMap((start) => start.reduce(grow, [[]]));
  return [...new Map(all.map((board) => [board.join(), board])).values()];
}
