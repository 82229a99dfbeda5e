import { type Board, legalMoves } from '../../../../src/game/board.js';
import type { Ruleset } from '../../../../src/game/rules.js';
import { withRules } from '../../../../src/model/kind.js';
import { MACHINE_FORMAT, type Machine } from '../../../../src/model/machine.js';
import { grouped } from '../../../../src/support/errors.js';
import type { Matrix, StoredWeights } from '../../tensor/ops.js';
import { prefixed, under } from '../../trainer.js';
import { type Automaton, type Gates, type RoundedCell, reachStates } from '../cells/cell.js';
import { matrix } from '../layers.js';
import { argmax, evaluate, type Rounded, withTensors } from '../model.js';
import { actionsFor, type Blueprint, bidHead, head, passFrom, readout } from './network.js';

/** A machine's scores are its logits in units of this fraction. */
const SCORE_UNIT = 2 ** 16;
/** The most entries in one table of a machine. */
const MAX_ENTRIES = 2 ** 20;

/** The network with its cell replaced by the automaton that the cell's gates round to. */
export function roundNetwork(
  blueprint: Blueprint,
  gates: Gates,
  stored: StoredWeights,
  signs?: RoundedCell['signs'],
): Rounded | { notRounded: string } {
  const { ops, config } = blueprint;
  const cell = withTensors(ops, stored, (weights) =>
    gates.round(ops, under('cell.', weights), readout(blueprint, weights).tokens, config.gates, signs),
  );
  const most = MAX_ENTRIES / 2 ** config.bits;
  const automaton = reachStates(cell, 2 ** config.bits, most);
  if (!automaton) return { notRounded: `its rounded gates reach over ${grouped(most)} states` };
  const { step } = automaton;
  return {
    ops,
    forward(weights, boards) {
      const ends = boards.map((board) => board.reduce((state, row) => step[state][row], 0));
      return passFrom(readout(blueprint, weights), stateMatrix(blueprint, automaton, ends), boards);
    },
    values(weights, sizes, count) {
      // The head is run once on each different state.
      const [ends, places] = [new Int32Array(count), new Map<number, number>()];
      for (let i = 0; i < count; i++) {
        let state = 0;
        for (let at = i; at < sizes.length; at += count) state = step[state][sizes[at]];
        if (!places.has(state)) places.set(state, places.size);
        ends[i] = places.get(state) as number;
      }
      return evaluate(ops, weights, (tensors) =>
        ops.lookup(
          head(readout(blueprint, tensors), 'value', stateMatrix(blueprint, automaton, [...places.keys()])),
          ends,
        ),
      );
    },
    transitions: () => transitionBoards(step),
    tabulate: (weights, rules) => ({
      machine: tabulateBids(blueprint, weights, automaton, rules),
      ...(cell.signs && { signs: cell.signs }),
      // Adam's momentum moves the cell on, so a tuned network keeps it as it was when it was rounded.
      ...(typeof config.tune === 'number' && { weights: { ...weights, ...prefixed('cell.', under('cell.', stored)) } }),
    }),
  };
}

/**
 * For each row value, and each state in which a board with that row can end, a shortest such board. So every
 * transition leads to a state and row that one of them has, and they hold every bid that can ever be made.
 */
export function transitionBoards(step: Automaton['step']): Board[] {
  const rows = step[0].length;
  // A node is a state with one row that has been read, or with `rows` while none is marked.
  const boards = new Map<number, Board>([[rows, []]]);
  for (const [node, board] of boards) {
    const [state, marked] = [Math.floor(node / (rows + 1)), node % (rows + 1)];
    for (let row = 0; row < rows; row++) {
      const next = step[state][row] * (rows + 1);
      if (!boards.has(next + marked)) boards.set(next + marked, [...board, row]);
      if (marked === rows && !boards.has(next + row)) boards.set(next + row, [...board, row]);
    }
  }
  return [...boards].filter(([node]) => node % (rows + 1) < rows).map(([, board]) => board);
}

function stateMatrix({ ops, config }: Blueprint, { states }: Automaton, ids: readonly number[]): Matrix {
  const values = new Float32Array(ids.length * config.units);
  for (const [i, id] of ids.entries()) values.set(states[id], i * config.units);
  return matrix(ops, values, ids.length);
}

/**
 * The rounded network as integer tables: its bid head is run once on every state and row, and never again. In a state
 * that it holds to be lost, training has taught it no move, so there alone its bids are confined to legal ones.
 */
function tabulateBids(blueprint: Blueprint, stored: StoredWeights, automaton: Automaton, rules: Ruleset): Machine {
  const { ops, config, heads } = blueprint;
  const size = 2 ** config.bits;
  const rows = Array.from({ length: size }, (_, row) => row);
  const { options, of } = actionsFor(config);
  const legal = rows.map((row) => legalMoves([row], rules).map(of));
  const [to, rest, score]: number[][][] = [[], [], []];
  withTensors(ops, stored, (weights) => {
    const net = readout(blueprint, weights);
    for (const id of automaton.states.keys()) {
      ops.tf.tidy(() => {
        const state = stateMatrix(blueprint, automaton, [id]);
        const lost = heads.includes('value') && !(head(net, 'value', state).dataSync()[0] > 0);
        const logits = bidHead(net, state, new Int32Array(size), Int32Array.from(rows)).dataSync();
        [to[id], rest[id], score[id]] = [[], [], []];
        for (const row of rows) {
          const open = lost ? legal[row] : [...options.keys()];
          const own = open.map((option) => logits[row * options.length + option]);
          const best = argmax(own);
          [to[id][row], rest[id][row]] = options[open[best]] ?? [-1, 0];
          // Adding 0 turns -0 into 0, which is what a file would give back.
          score[id][row] = Math.round((own[best] ?? 0) * SCORE_UNIT) + 0;
        }
      });
    }
  });
  const tables = { step: automaton.step, to, ...(rules.splits && { rest }), score };
  return withRules({ ...MACHINE_FORMAT, bits: config.bits, start: 0, ...tables }, rules);
}
