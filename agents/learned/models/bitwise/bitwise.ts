// `--network bitwise`: its settings, and the model that methods train.
import { z } from 'zod';
import { MAX_BITWISE_PAIRS } from '../../../../src/model/bitwise.js';
import { withRules } from '../../../../src/model/kind.js';
import { grouped } from '../../../../src/support/errors.js';
import { choice } from '../../../../src/support/schema.js';
import type { Matrix, Ops } from '../../tensor/ops.js';
import { prefixed, shapesOf, under } from '../../trainer.js';
import { gru } from '../cells/gru.js';
import { stability } from '../cells/stability.js';
import { stillness } from '../cells/switch.js';
import { evaluate, type Head, type Model, type Network, type Recipe, type Stage } from '../model.js';
import { roundCells, roundedColumns, tabulate } from './automata.js';
import { bitwiseNetworkOf } from './data.js';
import {
  type BitwiseConfig,
  cellTable,
  firstWeights,
  likeliestSize,
  packBoards,
  readColumns,
  readHeaps,
  valueLogits,
  withBits,
} from './forward.js';
import { bitwisePlayer } from './predictions.js';

/** The weight of each cell's `stillness`. With less, stray units survive rounding and reach states that no game trains. */
const STILLNESS = 0.05;

const NARROW = 4;

const RECIPE: Partial<Recipe> = {
  stages,
  follow: 0.03,
  noiseSteps: 400,
  readySteps: 20,
  calmSteps: 100,
};

/** Each width from one bit up, with 2, 3, 4 and 6 heaps and the most that is allowed. */
function stages({ heaps, bits }: Stage, curriculum: boolean): Stage[] {
  const counts = [...[2, 3, 4, 6].filter((count) => count < heaps), heaps];
  const all = Array.from({ length: bits }, (_, b) => counts.map((count) => ({ heaps: count, bits: b + 1 }))).flat();
  return curriculum && all.length > 1 ? all : [heaps - 1, heaps].map((count) => ({ heaps: count, bits }));
}

/** On narrow boards a GRU gets by on remembering its last few bits. Wider ones are affordable only with few heaps. */
function widerStages({ heaps, bits }: Stage, curriculum: boolean): Stage[] {
  const narrow = stages({ heaps, bits: Math.min(bits, NARROW) }, curriculum);
  const wide = stages({ heaps: Math.min(heaps, 3), bits }, true).filter((stage) => stage.bits > NARROW);
  return narrow.toSpliced(-1, 0, ...wide);
}

export const bitwise: Network<BitwiseConfig> = {
  settings: {
    cell: choice(['switch', 'gru']).default('switch').describe('switch, or gru'),
    units: z.int().min(1).max(64).default(8).describe('Units in the value cell and in the heap cell'),
    columnUnits: z.int().min(1).max(256).default(32).describe('Units in the column cell of a bitwise network'),
    gates: choice(['signed', 'positive', 'frozen']).default('signed').describe('signed, or a control'),
  },
  heads: ['value', 'wins'],
  stabilises: ({ cell }) => cell === 'gru',
  complete({ cell, gates, tune, stabilise, rules }, refuse) {
    const defaults = { heaps: 6, batch: 64, learningRate: 0.005, steps: 4000 };
    if (cell === 'switch') return { ...defaults, noise: 1.5, tune: 250 };
    if (gates !== 'signed') refuse('gates', 'only a cell that rounds has this setting');
    if (tune !== undefined) refuse('tune', 'this network cannot be rounded');
    return {
      ...defaults,
      noise: 0.25,
      ...(stabilise && { columnUnits: 16, learningRate: 0.01, bits: rules ? NARROW : 6 }),
    };
  },
  shapes: (config, heads) => shapesOf(firstWeights(config, heads)),
  model: bitwiseModel,
  describe: ({ config: { cell, units, columnUnits, gates, stabilise }, bitwise: machine }) => ({
    name: `A bitwise network of ${cell === 'gru' ? 'GRUs' : 'switch cells'} with ${columnUnits} units for the columns and ${units} for the heaps`,
    priors: [
      'heaps are written in binary',
      'one cell is shared by all bit positions, which do not interact until the heaps have been read',
      'each heap bids for its own move',
      ...(stabilise ? ['its update gates start shut, and its units by repeating or negating themselves'] : []),
      'the recipe was tuned knowing the solution',
    ],
    notes: [
      ...{ signed: [], positive: ['Its switches could not flip.'], frozen: ['Its cells were never trained.'] }[gates],
      ...(machine
        ? [
            `It plays as a rounded machine (column states: ${machine.column.step.length}; heap states: ${machine.heap.step.length}).`,
          ]
        : []),
    ],
  }),
  player: bitwisePlayer,
};

function bitwiseModel(ops: Ops, config: BitwiseConfig, heads: readonly Head[]): Model {
  const { tf } = ops;
  const switches = config.cell === 'switch';

  const reading = (read: typeof readColumns): Model => ({
    ops,
    anyWidth: true,
    // Legal moves on lost boards would take units that winning ones do not need.
    winsOnly: true,
    recipe: config.stabilise ? { ...RECIPE, stages: widerStages, follow: 0.05, stabilisesEarly: true } : RECIPE,
    init: () => firstWeights(config, heads),
    frozen: (name) => config.gates === 'frozen' && name.startsWith('cell.'),
    valued: /column|value/,
    values: (stored, sizes, count, bits) =>
      evaluate(ops, stored, (weights) => {
        const net = { ops, config, weights };
        return valueLogits(net, read(net, { sizes, count, bits }), count);
      }),
    forward(weights, given, { bits, noise }) {
      const [net, boards, tables] = [{ ops, config, weights, noise }, packBoards(given, bits), [] as Matrix[]];
      const columns = read(net, boards, tables);
      const { states, scores, newBits } = readHeaps(net, columns, boards);
      const byBoard = (rows: Matrix) => tf.reshape(rows, [given.length, rows.size / given.length]) as Matrix;
      return {
        states: byBoard(states),
        logits: byBoard(ops.spellBits(scores, newBits)),
        value: heads.includes('value') ? valueLogits(net, columns, given.length) : undefined,
        ownLoss: (wins) => [
          ...(switches ? tables.map((table) => stillness(ops, table, STILLNESS)) : []),
          // Each score learns whether its heap has a winning move, so that heaps which seldom meet compare rightly.
          ...(wins ? [ops.binaryCrossEntropy(scores, bestOfEach(wins, 2 ** bits))] : []),
        ],
        agrees: (wins) => bidsAgree(scores.dataSync(), newBits.dataSync(), wins, bits),
      };
    },
  });

  const round: Model['round'] = (weights) => {
    const automata = roundCells(ops, config, weights);
    if (!automata) return { notRounded: `its cells reach over ${grouped(MAX_BITWISE_PAIRS)} pairs of states` };
    const cells = prefixed('cell.', under('cell.', weights));
    return {
      ...reading(roundedColumns(automata)),
      // Adam's momentum moves the cells on, so they are stored as they were when they were rounded.
      tabulate: (tuned, rules) => ({
        bitwise: withRules(tabulate(ops, config, automata, tuned, heads.includes('wins')), rules, config.bits),
        weights: { ...tuned, ...cells },
      }),
    };
  };

  // The words are longer than any training board is high or wide.
  const stable: Model['stability'] = (weights, pressure, random) => {
    const along = (name: 'column' | 'heap', tokens: Matrix | undefined, count: number) => {
      const table = cellTable({ ops, config, weights }, name, tokens);
      const reader = { cell: gru, weights: under(`cell.${name}.`, weights), table };
      return stability(ops, reader, { tokens: table.shape[0], count, length: 12 }, pressure, random);
    };
    const column = along('column', undefined, 4);
    const heap = along('heap', withBits(ops, column.states), 8);
    return { loss: tf.add(column.loss, heap.loss), growth: Math.max(column.growth, heap.growth) };
  };
  return {
    ...reading(readColumns),
    ...(switches ? { round } : { stability: stable, data: (weights) => bitwiseNetworkOf(config, weights) }),
  };
}

/** The largest of each run of `size` values. */
function bestOfEach(values: Float32Array, size: number): Float32Array {
  const best = new Float32Array(values.length / size);
  for (let row = 0, at = 0; row < best.length; row++) {
    for (const end = at + size; at < end; at++) if (values[at] > best[row]) best[row] = values[at];
  }
  return best;
}

/** Whether just the heaps that have a winning move score above 0, and each of them bids one. */
function bidsAgree(scores: ArrayLike<number>, newBits: ArrayLike<number>, wins: Float32Array, bits: number): boolean {
  return bestOfEach(wins, 2 ** bits).every((best, row) => {
    if (best <= 0.5) return scores[row] <= 0;
    return scores[row] > 0 && wins[(row << bits) + likeliestSize(newBits, row, bits)] > 0.5;
  });
}
