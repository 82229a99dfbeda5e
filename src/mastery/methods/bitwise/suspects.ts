// Real boards on which a bitwise machine may go wrong. Each is only a suspect until it has been replayed.
import { MAX_HEAPS } from '../../../game/board.js';
import type { BitwiseMachine } from '../../../model/bitwise.js';
import type { Meter } from '../../budget.js';
import { addHeap, boardOf, type Column, keyOfAll, noHeaps } from './columns.js';
import { faultyWord } from './proof.js';

/** A board, and the width at which it is read, which may be more than a heap can have. */
const suspectOf = (word: readonly Column[] | null) => word && { bits: word.length, board: boardOf(word) };

/** The most heaps that `narrowestError` is used for. It follows every heap, so its cost is exponential in them. */
export const FEW_HEAPS = 4;

/** The narrowest winning board of this many heaps that the machine misplays. Null proves that there is none. */
export function narrowestError(machine: BitwiseMachine, heaps: number, bits: number | 'any', meter: Meter) {
  let columns = noHeaps(machine);
  for (let heap = 0; heap < heaps; heap++) columns = addHeap(machine, columns, () => [true], meter);
  return suspectOf(meter.scoped(() => faultyWord(machine, columns, bits, meter)));
}

/**
 * Boards on which the proof fails for the first one or two heaps, or for the last, by rising heap count. The other
 * heaps are not followed, and one of them may make a better bid.
 */
export function* builtSuspects(machine: BitwiseMachine, heaps: number | 'any', bits: number | 'any', meter: Meter) {
  const add = (columns: readonly Column[], mark: boolean) => addHeap(machine, columns, () => [mark], meter);
  // Indexed by the number of marked heaps.
  let [first, last] = [[noHeaps(machine)], [noHeaps(machine)]];
  const seen = new Set<string>();
  for (let height = 1; height <= (heaps === 'any' ? MAX_HEAPS : heaps); height++) {
    const marking = first.length < 3 ? [add(first[first.length - 1], true)] : [];
    first = [...first.map((columns) => add(columns, false)), ...marking];
    last = [first[0], ...last.slice(0, 2).map((columns) => add(columns, true))];
    if (heaps !== 'any' && height < heaps) continue;
    const placings = [...first.slice(1), ...last.slice(1)];
    const key = [first[0], ...placings].map(keyOfAll).join('|');
    if (seen.has(key)) return;
    seen.add(key);
    for (const columns of placings) {
      const suspect = suspectOf(meter.scoped(() => faultyWord(machine, columns, bits, meter)));
      if (suspect) yield suspect;
    }
  }
}
