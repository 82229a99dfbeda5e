// Proofs of machines that Python tabulated. The prover reads the tables, and the code is then played against them.
import { BOUTON } from '../agents/constructed/bitwise.js';
import type { Agent, Model, Reply } from '../src/agent/agent.js';
import { decideAll } from '../src/agent/decide.js';
import { PURE } from '../src/agent/guard.js';
import type { Board } from '../src/game/board.js';
import type { FamilySpec } from '../src/game/family.js';
import { makeBoard, makeMove } from '../src/game/notation.js';
import { checkWritable, writeStored } from '../src/io/files.js';
import { type MasteryOptions, mastery } from '../src/mastery/mastery.js';
import { MASTERIES, type Mastery, type Score } from '../src/mastery/result.js';
import { parseBitwise } from '../src/model/bitwise.js';
import { withRules } from '../src/model/kind.js';
import { MACHINE_FORMAT, parseMachine } from '../src/model/machine.js';
import { minimise } from '../src/model/minimise.js';
import { makeModel, modelAgent } from '../src/model/model.js';
import { anyBoard } from '../src/model/tabulate.js';
import { InputError, parseChoice, quote } from '../src/support/errors.js';
import { randomStream } from '../src/support/random.js';

export interface Tabulated {
  /** Null for a bitwise machine. */
  readonly bits: number | null;
  /** A machine file's tables. Without them the options are checked on a stand-in, and `unsettled` says why. */
  readonly tables?: object;
  readonly unsettled: string;
  readonly out?: string;
}

/** How many boards the code is played on, and the widths that they take in turn for a machine that has none. */
const [BOARDS, WIDTHS] = [400, [1, 2, 3, 4, 5, 8, 12]];

export async function proveTabulated(given: Tabulated, code: Agent, family: FamilySpec, options: MasteryOptions) {
  const { bits, tables, unsettled, out } = given;
  if (out) checkWritable(out);
  const model = withRules(machineOf(given, code.name), options.rules);
  const agent = modelAgent(model, code.name);
  if (!tables) return undecided(agent, family, options, unsettled);

  const result = await mastery(agent, family, options);
  const random = randomStream(0, 'tabulate');
  const boards = Array.from({ length: BOARDS }, (_, i) => anyBoard(2 ** (bits ?? WIDTHS[i % WIDTHS.length]), random));
  await compare(code, agent, [...boards, ...MASTERIES.flatMap((each) => result[each]?.witness?.history ?? [])]);
  if (out) writeStored(out, makeModel(model));
  return { ...result, assumes: [...result.assumes, PURE] };
}

function machineOf({ bits, tables }: Tabulated, name: string): Model {
  const file = { about: 'Tabulated from Python functions.', rules: 'nim', ...tables };
  if (bits === null) return minimise(parseBitwise({ ...BOUTON, ...file }, name));
  const zeros = [new Array(2 ** bits).fill(0)];
  return parseMachine({ ...MACHINE_FORMAT, bits, start: 0, step: zeros, to: zeros, score: zeros, ...file }, name);
}

async function compare(code: Agent, tables: Agent, boards: readonly Board[]): Promise<void> {
  const histories = boards.map((board) => [board]);
  const [played, read] = [await decideAll(code, histories), await decideAll(tables, histories)];
  const said = (move: Reply) => (move ? makeMove(move) : 'no move');
  const at = boards.findIndex((_, i) => said(played[i]) !== said(read[i]));
  if (at < 0) return;
  throw new InputError(
    `the code of ${quote(tables.name)} is not pure: on ${makeBoard(boards[at])} it played ${said(played[at])}, where its ` +
      `earlier answers give ${said(read[at])}. Draw no random numbers, turn dropout off, and keep nothing outside the state.`,
  );
}

async function undecided(standIn: Agent, family: FamilySpec, options: MasteryOptions, reason: string) {
  const score: Score = {
    ...{ verdict: 'undecided', method: 'automaton', passed: null, total: null, score: null, interval: null },
    ...{ bound: null, witness: null, foundBy: null, distribution: null, cut: false, reason, reasons: [] },
  };
  const setting = await mastery<Mastery>(standIn, family, { ...options, only: [] });
  const asked = (options.only ?? MASTERIES).map((name) => parseChoice('mastery', name, MASTERIES));
  return { ...setting, ...Object.fromEntries(asked.map((name) => [name, score])) };
}
