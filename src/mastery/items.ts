// Which items a family and a role have, without enumerating them.
import { type Board, isLegal, isOver } from '../game/board.js';
import type { Family, Role, Seat } from '../game/family.js';
import { takesAny } from '../game/rules.js';
import type { Solution } from '../game/solution.js';
import { EVEN, joined, KNOWN_SIZES, ODD, paritiesTo, parityOf, remembered, suits } from './paths.js';
import { type GameRecord, seatIn } from './record.js';
import type { Mastery } from './result.js';
import type { Task } from './task.js';

type Side = Pick<Task, 'solution' | 'role'>;

export const takesSeat = (role: Role, seat: Seat): boolean => role === 'both' || role === seat;

/** The side that can force a win from `start`, or has won there already. */
export const winnerOf = (solution: Solution, start: Board): Seat => (solution.isWinning(start) ? 'first' : 'second');

/** Whether the player to move has a winning move to find. */
export function isItem({ rules, isWinning }: Solution, board: Board): boolean {
  return isWinning(board) && !(rules.misere && isOver(board, rules));
}

/** For a heap's size, the parities with which it can come to some kind of size. */
type Reach = (size: number) => number;

/**
 * Two more moves, one of them a winning one, lead from an item to another with the same side to move, until they
 * would end the game. So a side has items exactly when it can meet one of these last ones: so many heaps of one kind,
 * with no move left on the others. (Under misère, two heaps with stones are an item, or two moves from (1,1).)
 */
const lastItems = remembered(({ rules, summaryOf }: Solution) => {
  function reach(isGoal: (size: number) => boolean): Reach {
    const parities = paritiesTo(rules, isGoal);
    if (takesAny(rules)) return (size) => parities(Math.min(size, 4));
    // A heap too large to work out is taken to reach anything, so that nothing is called vacuous in error.
    return (size) => (size < KNOWN_SIZES ? parities(size) : rules.count(size) > 0 ? EVEN | ODD : parities(0));
  }
  const last = (heaps: number, isGoal: (size: number) => boolean) => ({ heaps, reach: reach(isGoal) });
  const value = (size: number) => summaryOf([size]);
  return {
    ended: reach((size) => rules.count(size) === 0),
    strong: rules.misere
      ? [last(1, (size) => size > 1), last(2, (size) => size > 0)]
      : [last(1, (size) => value(size) > 0)],
    restoration: rules.misere
      ? [last(2, (size) => size === 2), last(3, (size) => size === 1)]
      : [last(2, (size) => value(size) === 1), last(1, (size) => value(size) === 0 && rules.count(size) > 0)],
  };
}, new WeakMap());

/** Whether heaps of these sizes lead to an item. `widen` lets a size stand for several. */
function meetsItem(
  { solution, role }: Side,
  start: Board,
  mastery: Exclude<Mastery, 'weak'>,
  widen = (reach: Reach) => reach,
): boolean {
  const kinds = lastItems(solution);
  const ended = widen(kinds.ended);
  return kinds[mastery].some((last) => {
    const reach = widen(last.reach);
    // By the number of heaps so far that are of the item's kind.
    const parities = [EVEN, 0, 0, 0];
    for (const size of start) {
      const [out, kept] = [ended(size), reach(size)];
      for (let n = last.heaps; n >= 0; n--) {
        parities[n] = joined(parities[n], out) | (n > 0 ? joined(parities[n - 1], kept) : 0);
      }
    }
    return suits(parities[last.heaps], parityOf(role, mastery === 'strong' ? 0 : 1));
  });
}

/** Whether some item of `mastery` comes from this start. */
export function startHasItems(side: Side, start: Board, mastery: Mastery): boolean {
  return mastery === 'weak' ? takesSeat(side.role, winnerOf(side.solution, start)) : meetsItem(side, start, mastery);
}

/** False only if the mastery is vacuous. It is exact, except for a subtraction game on heaps of over 12 bits. */
export function hasItems(task: Side & Pick<Task, 'family'>, mastery: Mastery): boolean {
  const { solution, family, role } = task;
  if (family.kind === 'list') return family.boards.some((start) => startHasItems(task, start, mastery));
  // Every game has a lost board of each shape, and a winning one if it has a move at all.
  if (mastery === 'weak') return role !== 'first' || solution.rules.misere || hasItems(task, 'strong');
  const sizesUpTo = (reach: Reach) => (top: number) => {
    let parities = reach(top);
    const most = Math.min(top, takesAny(solution.rules) ? 4 : KNOWN_SIZES);
    for (let size = 0; size < most && parities !== (EVEN | ODD); size++) parities |= reach(size);
    return parities;
  };
  // A last item has at most three heaps, and a fourth can pass the turn.
  const heaps = family.heaps === 'any' ? 4 : Math.min(family.heaps, 4);
  return meetsItem(task, new Array(heaps).fill(2 ** family.bits - 1), mastery, sizesUpTo);
}

export function isStart(family: Family, board: Board): boolean {
  if (family.kind === 'list') {
    return family.boards.some((start) => start.length === board.length && start.every((size, i) => size === board[i]));
  }
  const fits = board.every((size) => size >= 0 && size < 2 ** family.bits);
  return fits && (family.heaps === 'any' ? board.length > 0 : board.length === family.heaps);
}

/**
 * Whether `game` is legal and ends where `mastery` asks the agent for a winning move. For weak mastery the agent's
 * earlier moves must be winning ones; whether they are its own is for a replay to show.
 */
export function endsOnItem({ solution, role }: Side, game: GameRecord, mastery: Mastery): boolean {
  if (!takesSeat(role, seatIn(game)) || (mastery === 'restoration' && game.moves.length === 0)) return false;
  const board = game.start.slice();
  for (const [i, move] of game.moves.entries()) {
    const left = game.moves.length - i;
    const mustBeLost = mastery === 'weak' ? left % 2 === 1 : mastery === 'restoration' && left === 1;
    if (!isLegal(board, move, solution.rules) || (mustBeLost && solution.isWinning(board))) return false;
    board[move.heap] = move.to;
  }
  return isItem(solution, board);
}

/** Whether a wrong move at the end of `game`, whoever chose the moves before it, refutes `mastery`. */
export function wouldRefute(side: Side, game: GameRecord, mastery: Mastery): boolean {
  // With at most one move in the game, none is the agent's, so none can differ from its own play.
  return (mastery !== 'weak' || game.moves.length <= 1) && endsOnItem(side, game, mastery);
}
