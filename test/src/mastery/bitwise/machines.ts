import fc from 'fast-check';

/** The machine with these states, from functions. The heap automaton starts in state 0. */
export function build({ columns, columnStep, heaps, step, out, score }) {
  const range = (length, entry) => Array.from({ length }, (_, i) => entry(i));
  const table = (entry) => range(heaps, (h) => range(columns, (c) => range(2, (x) => entry(h, c, x))));
  return {
    format: 'nimgym-bitwise-machine',
    version: 1,
    column: { start: 0, step: range(columns, (c) => range(2, (x) => columnStep(c, x))) },
    heap: { start: 0, step: table(step), out: table(out), score: range(heaps, score) },
  };
}

/**
 * Bouton's rule in the lowest bit of each state. Above it a column counts heaps, and a heap counts bits, each up to its
 * limit. `errs(heaps, place)` says where the bid's bit is turned over.
 */
export const counting = (maxHeaps, maxBits, errs) =>
  build({
    columns: 2 * (maxHeaps + 1),
    columnStep: (c, x) => 2 * Math.min((c >> 1) + 1, maxHeaps) + ((c & 1) ^ x),
    heaps: 2 * (maxBits + 1),
    step: (h, c, x) => 2 * Math.min((h >> 1) + 1, maxBits) + (c & 1 ? x : h & 1),
    out: (h, c, x) => x ^ (c & 1) ^ Number(errs(c >> 1, h >> 1)),
    score: (h) => h & 1,
  });

const picks = fc.array(fc.nat(1000), { minLength: 64, maxLength: 64, size: 'max' });
const drawing = (numbers) => {
  let i = 0;
  return (bound) => numbers[i++ % numbers.length] % bound;
};

const anyTables = fc.tuple(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 3 }), picks).map(([c, h, n]) => {
  const below = drawing(n);
  const [column, heap, bit] = [() => below(c), () => below(h), () => below(2)];
  return build({ columns: c, columnStep: column, heaps: h, step: heap, out: bit, score: () => below(3) });
});

/** Perfect, with random states that do not matter above Bouton's, and then with up to two entries changed. */
const anyMutant = fc
  .tuple(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 3 }), fc.nat(2), picks)
  .map(([c, h, changes, numbers]) => {
    const below = drawing(numbers);
    const machine = build({
      columns: 2 * c,
      columnStep: (state, x) => 2 * below(c) + ((state & 1) ^ x),
      heaps: 2 * h,
      step: (state, column, x) => 2 * below(h) + (column & 1 ? x : state & 1),
      out: (_, column, x) => x ^ (column & 1),
      score: (state) => 3 * (state & 1) + below(3),
    });
    const { step, out, score } = machine.heap;
    const change = [
      () => machine.column.step[below(2 * c)].splice(below(2), 1, below(2 * c)),
      () => step[below(2 * h)][below(2 * c)].splice(below(2), 1, below(2 * h)),
      () => out[below(2 * h)][below(2 * c)].splice(below(2), 1, below(2)),
      () => score.splice(below(2 * h), 1, below(6)),
    ];
    for (let i = 0; i < changes; i++) change[below(4)]();
    return machine;
  });

export const anyBitwise = fc.oneof({ arbitrary: anyTables, weight: 1 }, { arbitrary: anyMutant, weight: 5 });

/** The machine's move, straight from the definition of the format. */
export function moveOf({ column, heap }, board, bits) {
  const bit = (size, b) => Math.floor(size / 2 ** b) % 2;
  const c = Array.from({ length: bits }, (_, b) => board.reduce((s, row) => column.step[s][bit(row, b)], column.start));
  const bids = board.map((row, index) => {
    let [h, to] = [heap.start, 0];
    for (let b = 0; b < bits; b++) {
      to += heap.out[h][c[b]][bit(row, b)] * 2 ** b;
      h = heap.step[h][c[b]][bit(row, b)];
    }
    return { heap: index, to, score: heap.score[h] };
  });
  const top = bids.reduce((most, bid) => Math.max(most, bid.score), -Infinity);
  const best = bids.find((bid) => bid.score === top);
  return { heap: best.heap, to: best.to };
}

export function errsOn(machine, board, bits) {
  const xor = (sizes) => sizes.reduce((sum, size) => sum ^ size, 0);
  const { heap, to } = moveOf(machine, board, bits);
  return xor(board) !== 0 && !(to < board[heap] && xor(board.with(heap, to)) === 0);
}

export const allBoards = (heaps, bits) =>
  Array.from({ length: 2 ** (heaps * bits) }, (_, n) =>
    Array.from({ length: heaps }, (_, heap) => (n >> (heap * bits)) % 2 ** bits),
  );
