import { type Move, moveTo } from '../../../src/game/board.js';
import type { Ruleset } from '../../../src/game/rules.js';
import { remembered } from '../../../src/support/remembered.js';

/** What a network's logits stand for. Each heap has `options.length` of them, one heap after another. */
export interface Actions {
  /** What each leaves of the heap, legal or not: every size, or where heaps split every pair that fits in one heap. */
  readonly options: readonly (readonly [to: number, rest: number])[];
  of(move: Move): number;
  move(action: number): Move;
}

const [lowering, splitting] = [false, true].map((splits) => remembered((bits: number) => list(splits, 2 ** bits)));

export const actionsOf = ({ splits }: Pick<Ruleset, 'splits'>, bits: number): Actions =>
  (splits ? splitting : lowering)(bits);

function list(splits: boolean, sizes: number): Actions {
  const options: [number, number][] = [];
  const first = Array.from({ length: sizes }, (_, to) => {
    const place = options.length;
    for (let rest = 0; rest <= (splits ? Math.min(to, sizes - 1 - to) : 0); rest++) options.push([to, rest]);
    return place;
  });
  return {
    options,
    of: ({ heap, to, rest = 0 }) => heap * options.length + first[to] + rest,
    move: (action) => moveTo(Math.floor(action / options.length), ...options[action % options.length]),
  };
}
