// A bitwise machine's two automata as state diagrams, beside those of Bouton's rule.

import { BOUTON } from '../../../agents/constructed/bitwise.js';
import type { BitwiseMachine } from '../../../src/model/bitwise.js';
import { minimise } from '../../../src/model/minimise.js';
import { counted } from '../../../src/support/errors.js';
import { groupsOf } from '../../../src/support/lists.js';
import type { Diagram } from '../../output/figure.js';
import type { Graph } from '../../output/graph.js';

/** With more pairs of a heap state and a column state, nobody could follow the arrows. */
const MAX_PAIRS = 48;
const BITS = [0, 1];

/** For each state: the values that a tracked bit can have there. `next` gives the pairs of state and bit one step on. */
function tracked(states: number, start: number, next: (state: number, bit: number) => number[][]): number[][] {
  const met = new Set([2 * start]);
  for (const pair of met) for (const [state, bit] of next(pair >> 1, pair & 1)) met.add(2 * state + bit);
  return Array.from({ length: states }, (_, state) => BITS.filter((bit) => met.has(2 * state + bit)));
}

/** The parities of the columns that end in each state. */
export const paritiesOf = ({ column }: BitwiseMachine): number[][] =>
  tracked(column.step.length, column.start, (c, odd) => BITS.map((x) => [column.step[c][x], odd ^ x]));

/** Whether the bids that end in each state lower their heap. The highest bit that a bid changes decides that. */
const loweringsOf = ({ heap }: BitwiseMachine): number[][] =>
  tracked(heap.step.length, heap.start, (h, lowers) =>
    heap.step[h].flatMap((step, c) => BITS.map((x) => [step[x], heap.out[h][c][x] === x ? lowers : x])),
  );

const fillOf = (values: readonly number[]) => (values.length > 1 ? '#dddddd' : values[0] ? '#a9d6f2' : '#ffffff');

/** Every entry of the machine's tables. */
function transitionsOf({ column, heap }: BitwiseMachine) {
  return {
    column: column.step.flatMap((step, from) => BITS.map((bit) => ({ from, bit, to: step[bit] }))),
    heap: heap.step.flatMap((steps, from) =>
      steps.flatMap((step, c) =>
        BITS.map((bit) => ({
          from,
          column: c,
          bit,
          to: step[bit],
          out: heap.out[from][c][bit],
          score: heap.score[from],
        })),
      ),
    ),
  };
}

/** One arrow for each pair of states, whose label has all its transitions. */
const arrows = <T extends { from: number; to: number }>(all: readonly T[], label: (some: T[]) => string[]) =>
  groupsOf(all, ({ from, to }) => `${from} ${to}`).map((some) => ({ ...some[0], label: label(some) }));

function graphsOf(name: string, machine: BitwiseMachine): Graph[] {
  const { column, heap } = transitionsOf(machine);
  const [parities, lowerings] = [paritiesOf(machine), loweringsOf(machine)];
  const heapLabel = (some: typeof heap) => {
    const lines = groupsOf(some, (step) => step.column).map((steps) => ({
      c: `c${steps[0].column}`,
      writes: steps.map(({ bit, out }) => `${bit}/${out}`).join(', '),
    }));
    return groupsOf(lines, ({ writes }) => writes).map((same) => `${same.map(({ c }) => c)}: ${same[0].writes}`);
  };
  return [
    {
      title: `${name}: column automaton`,
      start: machine.column.start,
      states: parities.map((odd, c) => ({
        label: [`c${c}`, odd.map((bit) => (bit ? 'odd' : 'even')).join(' or ')],
        fill: fillOf(odd),
      })),
      edges: arrows(column, (some) => [some.map(({ bit }) => bit).join(', ')]),
    },
    {
      title: `${name}: heap automaton`,
      start: machine.heap.start,
      states: lowerings.map((lowers, h) => ({
        label: [`h${h}`, `score ${machine.heap.score[h]}`],
        fill: fillOf(lowers),
      })),
      edges: arrows(heap, heapLabel),
    },
  ];
}

const tablesText = ({ column, heap }: BitwiseMachine) => JSON.stringify([column, heap]);

/** How the machine, once minimised, stands to Bouton's rule. */
export function besideBouton(given: BitwiseMachine): string {
  const machine = minimise(given);
  const sizes = `${counted(machine.column.step.length, 'column state')} and ${counted(machine.heap.step.length, 'heap state')}`;
  if (tablesText(machine) === tablesText(minimise(BOUTON))) return `Its ${sizes} are exactly Bouton's rule.`;
  const tells = paritiesOf(machine).every((odd) => odd.length === 1);
  return `It has ${sizes}, where Bouton's rule has 2 and 2. A column's state ${tells ? 'always tells' : 'does not always tell'} its parity.`;
}

/** Null for a machine that is too large to draw. `position` is the agent's row in the table, which names the files. */
export function automataFigure(agent: string, position: number, given: BitwiseMachine): Diagram | null {
  const machine = minimise(given);
  if (machine.column.step.length * machine.heap.step.length > MAX_PAIRS) return null;
  const [own, bouton] = [graphsOf(agent, machine), graphsOf("Bouton's rule", BOUTON)];
  const rows = own.map((graph, i) => [graph, bouton[i]]);
  return {
    name: `automata-${position}`,
    title: `The automata of ${agent}, beside Bouton's rule`,
    caption:
      'The column automaton reads one bit position down the heaps. Each of its states is marked with the parities of the ' +
      'columns that end there. The heap automaton then reads one heap, lowest bit first, and writes the size that it bids: ' +
      '“c1: 0/1” means that where the column ended in c1 and the heap has the bit 0, it writes 1. Its last state gives ' +
      "the bid's score, and the first best bid is played. A heap state is blue if every bid that ends there lowers its heap, " +
      'white if none does, and otherwise grey. A dot marks the start, and equal states are merged.',
    data: Object.entries({ own: machine, bouton: BOUTON }).flatMap(([whose, tables]) =>
      Object.entries(transitionsOf(tables)).flatMap(([automaton, steps]) =>
        steps.map((step) => ({ machine: whose === 'own' ? agent : "Bouton's rule", automaton, ...step })),
      ),
    ),
    draw: async (width) => (await import('../../output/graph.js')).drawGraphs(rows, width),
  };
}
