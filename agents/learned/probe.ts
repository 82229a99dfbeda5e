import type { Board } from '../../src/game/board.js';
import { randomBoard, randomMove } from '../../src/game/draw.js';
import { isWinning, isWinningMove, nimSum } from '../../src/game/solution.js';
import { randomStream } from '../../src/support/random.js';
import { fedBoards } from '../../src/tokens/protocol.js';
import { playOut } from './methods/boards.js';
import { diffHead, scanGames } from './models/recurrent/network.js';
import { evaluate, type Network, networkMoves } from './models/recurrent/player.js';

/** The boards behind the `accuracy` column of the metrics log: those of these uniform draws that are winning. */
export const PROBE = { heaps: 20, samples: 200, seed: 0 };
/** The random games, of as many heaps, behind the `diffAccuracy` column. */
const PROBE_GAMES = 20;

/** How well a network plays NIM. Training logs this and never reads it. */
export function probe(network: Network): Record<string, number> {
  const { config } = network;
  if (config.method === 'self-play' && config.maxTake) return {};
  const random = randomStream(PROBE.seed, 'probe');
  const draw = () => randomBoard(PROBE.heaps, config.bits, random);
  const boards = Array.from({ length: PROBE.samples }, draw).filter(isWinning);
  const moves = networkMoves(
    network,
    boards.map((board) => [board]),
  );
  const accuracy = boards.filter((board, i) => isWinningMove(board, moves[i])).length / boards.length;
  if (!config.feed) return { accuracy };
  const { feed } = config;
  const play = () => playOut(draw(), (board) => randomMove(board, random));
  return {
    accuracy,
    diffAccuracy: diffAccuracy(
      network,
      Array.from({ length: PROBE_GAMES }, () => fedBoards(play(), feed)),
    ),
  };
}

/** The share of boards, after a game's first, on which every bit of the reported difference of summaries is right. */
function diffAccuracy(network: Network, games: readonly (readonly Board[])[]): number {
  const { bits } = network.config;
  const logits = evaluate(network, (net) => diffHead(net, scanGames(net, games)));
  const diffs = games.flatMap((game) => game.map((board, i) => (i === 0 ? null : nimSum(board) ^ nimSum(game[i - 1]))));
  const reported = (i: number) =>
    logits.subarray(i * bits, (i + 1) * bits).reduce((sum, logit, bit) => sum + (logit > 0 ? 2 ** bit : 0), 0);
  return diffs.filter((diff, i) => diff === reported(i)).length / (diffs.length - games.length);
}
