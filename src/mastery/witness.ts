import type { Reply } from '../agent/agent.js';
import { isLegal, moveTo } from '../game/board.js';
import { makeBoard } from '../game/notation.js';
import { rulesName } from '../game/rules.js';
import { quote } from '../support/errors.js';
import { endsOnItem, isStart } from './items.js';
import { playMatches, rematch } from './matches.js';
import { boardAfter, type GameRecord, historyOf, repliesTo, seatIn } from './record.js';
import type { Mastery, Witness } from './result.js';
import type { Task } from './task.js';

/** The most heap sizes that a witness writes out as boards. */
const MAX_CELLS = 2_000_000;

/**
 * Checks `game` against the definition of `mastery` and replays it on the agent. No method's word is taken for a
 * failure: whatever found it, it is reported only through here.
 */
export async function confirm(task: Task, mastery: Mastery, game: GameRecord): Promise<Witness> {
  const { rules, optimalMove, summaryName } = task.solution;
  const board = boardAfter(game);
  const where = makeBoard(board);
  if (!isStart(task.family, game.start) || !endsOnItem(task, game, mastery)) {
    throw new Error(`the game that ends on ${where} is no item of ${mastery} mastery; this is a fault in nimgym`);
  }
  const move = await wrongMove(task, mastery, game);
  if (move === undefined) {
    throw new Error(
      `agent ${quote(task.agent.name)} played differently when the game that ends on ${where} was replayed; ` +
        'mastery is defined for deterministic agents, so fix its seed or take its most likely move',
    );
  }
  const frames = Math.max(3, Math.floor(MAX_CELLS / game.start.length));
  const skipped = game.moves.length + 1 - frames;
  return {
    history: historyOf(game, frames),
    role: seatIn(game),
    move: typeof move?.heap === 'number' && typeof move.to === 'number' ? moveTo(move.heap, move.to, move.rest) : null,
    // Without a summary that people can work out, a reader needs to be told these.
    ...(!summaryName && {
      rules: rulesName(rules),
      legal: isLegal(board, move, rules),
      winning: optimalMove(board) ?? undefined,
    }),
    ...(skipped > 0 && { opening: { start: game.start, moves: game.moves.slice(0, skipped) } }),
  };
}

/** The agent's wrong move at the end of `game`, or undefined if the replay does not end in one. */
async function wrongMove(task: Task, mastery: Mastery, game: GameRecord): Promise<Reply | undefined> {
  if (mastery !== 'weak') {
    const [move] = await repliesTo(task.agent, [game]);
    return task.solution.isWinningMove(boardAfter(game), move) ? undefined : move;
  }
  const [{ failure }] = await playMatches(task, [rematch(game, task.solution.rules)], Number.POSITIVE_INFINITY);
  const played = failure?.game.moves;
  const same =
    played?.length === game.moves.length &&
    game.moves.every(
      ({ heap, to, rest }, i) => played[i].heap === heap && played[i].to === to && played[i].rest === rest,
    );
  return same ? failure?.move : undefined;
}
