/** A game's tree, and whether the mover wins by a search of it. It shares no code with the source. */
export function treeOf(allows = (_from, _to) => true, misere = false) {
  const successors = (board) =>
    board.flatMap((size, heap) =>
      Array.from({ length: size }, (_, to) => to).flatMap((to) => (allows(size, to) ? [board.with(heap, to)] : [])),
    );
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
