// The three masteries straight from their definitions: every history, no merging, and no nim-sum.
import { expect } from 'vitest';
import { decide } from '../../../src/agent/decide.js';
import { treeOf } from '../game/solver.js';

const NIM = treeOf();

/** The board that a move leaves, or undefined if it is missing or illegal. */
function leftBy(move, board, successors, after) {
  if (after) return after(board, move);
  return successors(board).find((next) => next[move?.heap] === move?.to && move?.to < board[move?.heap]);
}

/** Every history through a board asks the same of it. */
function once(find) {
  const known = new Map();
  return (board) => {
    const key = board.join();
    return known.get(key) ?? known.set(key, find(board)).get(key);
  };
}

export function allBoards(heaps, bits) {
  if (heaps === 0) return [[]];
  return allBoards(heaps - 1, bits).flatMap((board) =>
    Array.from({ length: 2 ** bits }, (_, size) => [...board, size]),
  );
}

export const startsOf = (family) =>
  family.boards ? [...new Map(family.boards.map((b) => [b.join(), b])).values()] : allBoards(family.heaps, family.bits);

/** For each mastery: its items with whether each passes, and the length of a shortest witness. Given
 * `oneBoard`, an agent's word that it reads no more, each move is followed once, and `shortest` means nothing. */
export function naive(agent, family, role, tree = NIM, oneBoard = false) {
  const seen = new Set();
  const [successors, moverWins] = [once(tree.successors), once(tree.moverWins)];
  const played = (history) => leftBy(decide(agent, history), history.at(-1), successors, tree.after);
  const isLost = (board) => board !== undefined && !moverWins(board);
  const fresh = () => ({ items: new Map(), shortest: Number.POSITIVE_INFINITY });
  const found = { strong: fresh(), weak: fresh(), restoration: fresh() };
  function note(mastery, item, passes, length) {
    found[mastery].items.set(item, passes && (found[mastery].items.get(item) ?? true));
    if (!passes && length) found[mastery].shortest = Math.min(found[mastery].shortest, length);
  }
  function anyPlay(history, toMove) {
    const [before, board] = [history.at(-2), history.at(-1)];
    if (toMove && moverWins(board) && successors(board).length > 0) {
      const passes = isLost(played(history));
      note('strong', board.join(), passes, history.length);
      if (before && !moverWins(before)) note('restoration', `${before}>${board}`, passes, history.length);
    }
    if (oneBoard && seen.size === seen.add(`${board} ${toMove}`).size) return;
    for (const next of successors(board)) anyPlay([...history, next], !toMove);
  }
  const won = new Map();
  function wins(history, toMove, flawless) {
    if (!oneBoard) return search(history, toMove, flawless);
    const key = `${history.at(-1)} ${toMove}`;
    if (!won.has(key)) won.set(key, search(history, toMove, flawless));
    return won.get(key);
  }
  function search(history, toMove, flawless) {
    if (successors(history.at(-1)).length === 0) return moverWins(history.at(-1)) === toMove;
    // Every reply is tried even after a loss, so that the shortest witness is seen.
    if (!toMove)
      return successors(history.at(-1)).reduce((all, next) => wins([...history, next], true, flawless) && all, true);
    const next = played(history);
    const well = isLost(next);
    if (flawless && !well) found.weak.shortest = Math.min(found.weak.shortest, history.length);
    return next !== undefined && wins([...history, next], false, flawless && well);
  }
  for (const start of startsOf(family)) {
    for (const first of [true, false]) {
      if (role === (first ? 'second' : 'first')) continue;
      anyPlay([start], first);
      if (moverWins(start) === first) note('weak', start.join(), wins([start], first, true));
    }
  }
  return found;
}

export function countsOf({ items }) {
  const passed = [...items.values()].filter(Boolean).length;
  const verdict = items.size === 0 ? 'vacuous' : passed === items.size ? 'proved' : 'refuted';
  return { verdict, passed: String(passed), total: String(items.size) };
}

/** Checks a witness against the definitions. `winning` decides boards, for those too large to solve by search. */
export function expectWitness(agent, family, role, mastery, witness, winning = NIM.moverWins, allows = NIM.allows) {
  const { history, move } = witness;
  const [start, board] = [history[0], history.at(-1)];
  if (family.boards) expect(family.boards).toContainEqual(start);
  else {
    expect(Math.max(...start)).toBeLessThan(2 ** family.bits);
    if (family.heaps !== 'any') expect(start).toHaveLength(family.heaps);
  }
  for (let i = 1; i < history.length; i++) {
    const changes = history[i].map((size, heap) => size - history[i - 1][heap]).filter((change) => change !== 0);
    expect([history[i].length, changes.map(Math.sign)]).toEqual([start.length, [-1]]);
    expect(history[i].every((to, heap) => to === history[i - 1][heap] || allows(history[i - 1][heap], to))).toBe(true);
  }
  expect(witness.role).toBe(history.length % 2 === 1 ? 'first' : 'second');
  expect(['both', witness.role]).toContain(role);
  expect(winning(board)).toBe(true);
  expect(decide(agent, history) ?? null).toEqual(move);
  const legal =
    Number.isInteger(move?.to) && move.to >= 0 && move.to < board[move.heap] && allows(board[move.heap], move.to);
  expect(legal && !winning(board.with(move.heap, move.to))).toBe(false);
  if (mastery === 'restoration') expect(winning(history.at(-2))).toBe(false);
  if (mastery !== 'weak') return;
  expect(winning(start)).toBe(witness.role === 'first');
  for (let length = history.length - 2; length > 0; length -= 2) {
    const own = decide(agent, history.slice(0, length));
    expect(history[length - 1].with(own.heap, own.to)).toEqual(history[length]);
  }
}
