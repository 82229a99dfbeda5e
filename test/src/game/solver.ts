/** Whether the mover wins, by searching the game tree. It shares no code with the source. */
export function solver(maxTake = Number.POSITIVE_INFINITY) {
  const known = new Map();
  return function wins(board) {
    const key = board.toSorted().join();
    if (!known.has(key)) {
      const takes = (size) => Array.from({ length: Math.min(size, maxTake) }, (_, i) => i + 1);
      known.set(
        key,
        board.some((size, heap) => takes(size).some((take) => !wins(board.with(heap, size - take)))),
      );
    }
    return known.get(key);
  };
}
