// Which heap sizes a machine treats alike, beside which the game's solution does.
import type { Machine } from '../../../src/model/machine.js';
import type { Solution } from '../../../src/solution/solution.js';
import { distinct } from '../../../src/support/lists.js';
import { type Figure, PHONE_WIDTH } from '../../output/figure.js';

/** With more sizes the tiles are too small to be labelled. */
const MAX_SIZES = 64;
const TILES_ACROSS = 16;

/** For each size, its class: two sizes share one if they take every state to the same state. Classes are numbered as they first appear. */
function classesOf({ step, bits }: Machine): number[] {
  const effects = Array.from({ length: 2 ** bits }, (_, size) => String(step.map((next) => next[size])));
  const kinds = distinct(effects);
  return effects.map((effect) => kinds.indexOf(effect));
}

const letterOf = (i: number): string => String.fromCharCode(97 + (i % 26)) + (i < 26 ? '' : Math.floor(i / 26));

/** `position` is the agent's row in the table, which names the files. */
export function classesFigure(agent: string, position: number, machine: Machine, solution: Solution): Figure {
  const found = classesOf(machine);
  const values = found.map((_, size) => solution.add(0, size));
  const truth = solution.rules.endValue > 0 ? 'misère class' : 'Grundy value';
  const valuesOf = (kind: number) => distinct(values.filter((_, size) => found[size] === kind));
  const [classes, needed] = [distinct(found).length, distinct(values).length];
  const mixed = distinct(found).filter((kind) => valuesOf(kind).length > 1).length;
  const finding =
    mixed > 0
      ? `Of its ${classes} classes, ${mixed} ${mixed > 1 ? 'hold' : 'holds'} sizes that differ in their ${truth}, and those tiles are grey.`
      : classes === needed
        ? `Its ${classes} classes are exactly those of the ${truth}.`
        : `Each of its ${classes} classes has one ${truth}, so it tells apart all that it must; ${needed} classes would be enough.`;
  const rows = ["network's class", truth];
  return {
    name: `classes-${position}`,
    title: `The classes of heap sizes in ${agent}, beside each size's ${truth}`,
    caption:
      'Two sizes are in one class, and share a letter, if reading either changes the state in the same way. ' +
      `The ${truth}, from the game's solution, is all that matters about a heap for who wins. ${finding}` +
      (found.length > MAX_SIZES ? ` The first ${MAX_SIZES} sizes are shown.` : ''),
    data: found.slice(0, MAX_SIZES).flatMap((kind, size) => [
      { size, row: rows[0], label: letterOf(kind), value: valuesOf(kind).length > 1 ? null : values[size] },
      { size, row: rows[1], label: String(values[size]), value: values[size] },
    ]),
    spec(width) {
      const across = width === PHONE_WIDTH ? TILES_ACROSS / 2 : TILES_ACROSS;
      const color = { field: 'value', type: 'nominal', legend: null, scale: { scheme: 'set3' } } as const;
      const strip = (from: number) => ({
        width: width - 130,
        height: 56,
        transform: [{ filter: `datum.size >= ${from} && datum.size < ${from + across}` }],
        encoding: {
          x: { field: 'size', type: 'ordinal', title: 'heap size', axis: { labelAngle: 0 } },
          y: { field: 'row', type: 'nominal', title: null, sort: rows, axis: { ticks: false, domain: false } },
        } as const,
        layer: [
          { mark: { type: 'rect' as const, color: '#999999', stroke: 'white', strokeWidth: 2 } },
          {
            transform: [{ filter: 'isValid(datum.value)' }],
            mark: { type: 'rect' as const, stroke: 'white', strokeWidth: 2 },
            encoding: { color },
          },
          { mark: 'text' as const, encoding: { text: { field: 'label' } } },
        ],
      });
      const strips = Math.ceil(Math.min(found.length, MAX_SIZES) / across);
      return { vconcat: Array.from({ length: strips }, (_, i) => strip(i * across)) };
    },
  };
}
