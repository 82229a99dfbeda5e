// A finite machine at one width, as integer tables.
import type { Bidder, Model } from '../agent/agent.js';
import { trust } from '../agent/guard.js';
import { checkInteger, grouped, InputError } from '../support/errors.js';
import { frozen, headOf, type Kind, lengthOf, SCORES, table } from './kind.js';

export const MACHINE_FORMAT = { format: 'nimgym-machine', version: 2 } as const;

export const MAX_MACHINE_BITS = 16;
/** The most entries (states times rows) in one table. */
export const MAX_MACHINE_ENTRIES = 2 ** 22;

/** Indexed [state][row], with 2^bits rows. */
export type Table = readonly (readonly number[])[];

/** A `Bidder` with finitely many states, as integer tables. States are numbered from 0. */
export interface Machine extends Model {
  readonly format: typeof MACHINE_FORMAT.format;
  readonly bits: number;
  readonly start: number;
  /** The state after one row of the scan. */
  readonly step: Table;
  /** The new size that a replayed row bids, or -1 for no bid. A size that is not smaller is an illegal move. */
  readonly to: Table;
  /** The second heap that the bid leaves, which is never above `to`; 0 for none. */
  readonly rest?: Table;
  /** The first bid with the highest score is played. */
  readonly score: Table;
  /** By state: the state after the SEP that ends the scan. Without this the state stays. */
  readonly latch?: readonly number[];
  /** The state after one row of the replay, before that row bids. Without this the state is held. */
  readonly stream?: Table;
  /** By state: the state that the next board starts from. Without this it is `start`. */
  readonly carry?: readonly number[];
}

export const isMachine = (model?: Model): model is Machine => model?.format === MACHINE_FORMAT.format;

const KEYS = ['bits', 'start', 'step', 'to', 'rest', 'score', 'latch', 'stream', 'carry'] as const;

function parse(value: unknown, source: string): Machine {
  const { head, fields } = headOf(value, MACHINE_FORMAT, KEYS, source);
  const bits = checkInteger(`${source}: bits`, fields.bits, 1, MAX_MACHINE_BITS);
  const [states, rows] = [lengthOf(fields.step, `${source}: step`), 2 ** bits];
  if (states * rows > MAX_MACHINE_ENTRIES) throw tooLarge(source, bits);
  const read = (key: (typeof KEYS)[number], shape: number[], min = 0, max = states - 1) => ({
    [key]: table(fields[key], shape, min, max, `${source}: ${key}`),
  });
  const optional: typeof read = (key, ...limits) => (fields[key] === undefined ? {} : read(key, ...limits));
  const machine = {
    ...{ ...head(bits), bits, ...read('start', []), ...read('step', [states, rows]) },
    ...read('to', [states, rows], -1, rows - 1),
    ...optional('rest', [states, rows], 0, rows - 1),
    ...read('score', [states, rows], ...SCORES),
    ...{ ...optional('latch', [states]), ...optional('stream', [states, rows]), ...optional('carry', [states]) },
  } as Machine;
  for (const [state, rests] of machine.rest?.entries() ?? []) {
    const row = rests.findIndex((rest, row) => rest > Math.max(machine.to[state][row], 0));
    if (row >= 0) throw new InputError(`${source}: rest[${state}][${row}] must not be above to[${state}][${row}]`);
  }
  return machine;
}

function play(machine: Machine, name: string): Bidder<number> {
  const { rules, bits, start, step, to, rest, score, latch, stream, carry } = machine;
  return {
    ...{ name, rules, bits, start },
    step: (state, row) => step[state][row],
    bid: (state, row) =>
      to[state][row] < 0 ? null : { to: to[state][row], rest: rest?.[state][row], score: score[state][row] },
    ...(latch && { latch: (state) => latch[state] }),
    ...(stream && { stream: (state, row) => stream[state][row] }),
    ...(carry && { carry: (state) => carry[state] }),
  };
}

export const MACHINE: Kind<Machine> = { ...MACHINE_FORMAT, parse, bidder: play };

/** Validates a machine file's JSON value, and gives a frozen copy. `source` starts the message if it is refused. */
export const parseMachine = (value: unknown, source: string): Machine => frozen(parse(value, source));

/** The bidder that plays from a validated copy of these tables. */
export const machineBidder = (machine: Machine, name: string): Bidder<number> =>
  trust(play(parse(machine, name), name));

export function tooLarge(source: string, bits: number): InputError {
  const states = grouped(MAX_MACHINE_ENTRIES / 2 ** bits);
  return new InputError(`${source} is over the limit of ${states} states for a machine of ${bits} bits`);
}
