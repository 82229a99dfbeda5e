import { type Agent, hasMemory, type MemoryAgent, type Reply } from '../agent/agent.js';
import { decideAll, takeSeat } from '../agent/decide.js';
import { applyInPlace, applyMove, type Board, type History, type Move, moveBetween } from '../game/board.js';
import type { Seat } from '../game/family.js';
import type { Solution } from '../solution/solution.js';

/** A history with the agent to move at its end, kept as moves: the boards of a long game would not fit in memory. */
export interface GameRecord {
  readonly start: Board;
  readonly moves: readonly Move[];
}

export const seatIn = (game: GameRecord): Seat => (game.moves.length % 2 === 0 ? 'first' : 'second');

/** The board after the first `plies` moves, as a fresh array. */
export function boardAfter({ start, moves }: GameRecord, plies = moves.length): number[] {
  const board = start.slice();
  for (let i = 0; i < plies; i++) applyInPlace(board, moves[i].heap, moves[i].to, moves[i].rest);
  return board;
}

/** The last `frames` boards, or all of them, as fresh arrays. */
export function historyOf(game: GameRecord, frames: number | null = null): Board[] {
  const skipped = frames === null ? 0 : Math.max(0, game.moves.length + 1 - frames);
  const history: Board[] = [boardAfter(game, skipped)];
  for (let i = skipped; i < game.moves.length; i++) history.push(applyMove(history[i - skipped], game.moves[i]));
  return history;
}

export function recordGame(history: History): GameRecord {
  return { start: history[0], moves: history.slice(1).map((board, i) => moveBetween(history[i], board) as Move) };
}

/** The agent's move at the end of each game. It is handed copies, so it cannot change what it is judged on. */
export async function repliesTo(agent: Agent, games: readonly GameRecord[]): Promise<Reply[]> {
  if (hasMemory(agent)) return games.map((game) => replyFromMemory(agent, game));
  const histories = games.map((game) => historyOf(game, agent.frames));
  return decideAll(agent, histories);
}

function replyFromMemory(agent: MemoryAgent, { start, moves }: GameRecord): Reply {
  const player = takeSeat(agent);
  const board = start.slice();
  for (const [i, move] of moves.entries()) {
    if ((moves.length - i) % 2 === 0) player.move(board.slice());
    else player.watch(board.slice());
    applyInPlace(board, move.heap, move.to, move.rest);
  }
  return player.move(board) as Reply;
}

/** An agent in a game. */
export interface Entrant {
  readonly agent: Agent;
  readonly solution: Solution;
}

/** The games at whose end the agent's move does not win. */
export async function misplayed({ agent, solution }: Entrant, games: readonly GameRecord[]): Promise<GameRecord[]> {
  const replies = await repliesTo(agent, games);
  return games.filter((game, i) => !solution.isWinningMove(boardAfter(game), replies[i]));
}

/** How many requests of `cells` heap sizes each go into one batch. */
export function batchSize(cells: number): number {
  return Math.max(1, Math.min(2048, Math.floor(2 ** 20 / cells)));
}
