/** A game's tree, and whether the mover wins by a search of it. It shares no code with the source. */
export function treeOf(allows = (_from, _to) => true, misere = false) {
  function successors(board) {
    const next = [];
    for (let heap = 0; heap < board.length; heap++) {
      for (let to = 0; to < board[heap]; to++) if (allows(board[heap], to)) next.push(board.with(heap, to));
    }
    return next;
  }
  const known = new Map();
  function moverWins(board) {
    const key = board.toSorted().join();
    if (!known.has(key)) {
      const next = successors(board);
      known.set(key, next.length === 0 ? misere : next.some((after) => !moverWins(after)));
    }
    return known.get(key);
  }
  return { allows, successors, moverWins };
}

export const solver = (maxTake = Number.POSITIVE_INFINITY) => treeOf((from, to) => from - to <= maxTake).moverWins;

/** What the moves of an octal game leave of a heap, from the definition. */
export const octalMoves = (digits) => (from) =>
  digits.flatMap((digit, i) => {
    const left = from - i - 1;
    const splits = Array.from({ length: digit & 4 ? Math.max(left >> 1, 0) : 0 }, (_, n) => [left - n - 1, n + 1]);
    return [...((left === 0 && digit & 1) || (left > 0 && digit & 2) ? [[left, 0]] : []), ...splits];
  });

/** The same tree for a game whose `moves` may split a heap. */
export function splittingTree(moves, misere = false) {
  function after(board, heap, [to, rest]) {
    const next = board.with(heap, to);
    if (rest > 0) next[next.includes(0) ? next.indexOf(0) : next.length] = rest;
    return next;
  }
  const ordered = (size) => moves(size).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const successors = (board) => board.flatMap((size, heap) => ordered(size).map((move) => after(board, heap, move)));
  const known = new Map();
  function moverWins(board) {
    const key = board.filter(Boolean).sort().join();
    if (!known.has(key)) {
      const next = successors(board);
      known.set(key, next.length === 0 ? misere : next.some((left) => !moverWins(left)));
    }
    return known.get(key);
  }
  /** The board that an agent's reply leaves, or undefined if it is not legal. */
  function replied(board, move) {
    const parts = [move?.to, move?.rest ?? 0].sort((a, b) => b - a);
    const isLegal = moves(board[move?.heap] ?? 0).some((option) => `${option}` === `${parts}`);
    return isLegal ? after(board, move.heap, parts) : undefined;
  }
  return { successors, moverWins, after: replied };
}
