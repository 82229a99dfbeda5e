// A sweep as its user writes it.
import { LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { FEEDS } from '../../src/agent/agent.js';
import { MAX_BITS, MAX_HEAPS } from '../../src/game/board.js';
import { ROLES } from '../../src/game/family.js';
import { readText } from '../../src/io/files.js';
import { DEFAULT_BUDGET, MAX_BUDGET } from '../../src/mastery/budget.js';
import { MAX_SAMPLES } from '../../src/mastery/mastery.js';
import { MASTERIES } from '../../src/mastery/result.js';
import { grouped, InputError, messageOf } from '../../src/support/errors.js';
import { checkFormat, choice, parseWith } from '../../src/support/schema.js';

export const SWEEP_FORMAT = { format: 'nimgym-sweep', version: 1 } as const;
export const MAX_SEEDS = 1000;
const MAX_BYTES = 1_000_000;

/** A list with no value twice. One value by itself is a list of one. */
function listOf<T extends z.ZodType>(item: T) {
  const distinct = (items: unknown[]) => new Set(items.map((value) => JSON.stringify(value))).size === items.length;
  return z.preprocess(
    (value: z.input<T> | z.input<T>[]) => (Array.isArray(value) ? value : [value]),
    z.array(item).min(1, 'the list is empty').refine(distinct, 'a value is listed twice'),
  );
}

const name = z.union([z.string().trim().min(1).max(200), z.number().transform(String)], 'must be a short text');
const heaps = z
  .int()
  .min(1)
  .max(MAX_HEAPS, `the limit is ${grouped(MAX_HEAPS)} heaps`);
const samples = z.int().min(1).max(MAX_SAMPLES);
const value = z.union(
  [z.string(), z.number(), z.boolean(), z.null()],
  'a setting takes one value; lists go under grid',
);

const seedLimit = `the limit is ${grouped(MAX_SEEDS)} seeds`;
const seeds = z.union(
  [
    z.int().min(1).max(MAX_SEEDS, seedLimit),
    z
      .array(z.int().min(0))
      .min(1)
      .max(MAX_SEEDS, seedLimit)
      .refine((list) => new Set(list).size === list.length, 'a seed is listed twice'),
  ],
  'give a number of seeds, or a list of them',
);

// `auto` is left out on purpose: it could score two runs of one table by different methods.
export const STATED_METHODS = ['exact', 'automaton', 'sampled'] as const;

const masterySpec = z.strictObject({
  name: name.optional(),
  heaps: z.union([heaps, choice(['any'])]).optional(),
  boards: z.array(z.union([z.string(), z.array(z.number())], 'write a board as [1, 3, 5] or "1,3,5"')).optional(),
  bits: z.int().min(1).max(MAX_BITS).optional(),
  method: choice(STATED_METHODS),
  role: choice(ROLES).default('both'),
  feed: listOf(choice(FEEDS)).optional(),
  only: listOf(choice(MASTERIES)).optional(),
  samples: samples.default(1000),
});

const scoreSpec = z.strictObject({
  accuracy: z.strictObject({ heaps: listOf(heaps), samples: samples.optional() }).nullish(),
  mastery: z.array(masterySpec).optional(),
  proof: z.boolean().optional(),
  unrounded: z.boolean().optional(),
  seed: z.int().min(0).optional(),
  budget: z.int().min(1).max(MAX_BUDGET).optional(),
});

export const DEFAULT_ACCURACY = { heaps: [20, 100, 1000], samples: 1000 };
export const DEFAULT_SCORE = { accuracy: DEFAULT_ACCURACY, proof: true, seed: 0, budget: DEFAULT_BUDGET };

/** What the whole sweep may state, and each group again. */
const level = {
  settings: z.record(z.string(), value).nullish(),
  grid: z.record(z.string(), listOf(value)).nullish(),
  seeds: seeds.optional(),
  score: scoreSpec.nullish(),
};

const sweepSchema = z.strictObject({
  format: z.string().optional(),
  version: z.int().optional(),
  title: name.optional(),
  ...level,
  groups: z
    .array(z.strictObject({ name, ...level }))
    .min(1, 'the list is empty')
    .optional(),
  success: z.strictObject({ heaps: heaps.optional(), accuracy: z.number().gt(0).max(1).optional() }).optional(),
});

/** The contents of a sweep file. */
export type SweepSpec = z.input<typeof sweepSchema>;
export type CheckedSpec = z.output<typeof sweepSchema>;
export type ScoreSpec = z.output<typeof scoreSpec>;
export type MasterySpec = z.output<typeof masterySpec>;

/** `format` and `version` may be left out, since people type this file; it is then version 1. */
export function checkSpec(given: unknown, source: string): CheckedSpec {
  if (typeof given !== 'object' || given === null || Array.isArray(given)) {
    throw new InputError(`${source} is not a sweep: it needs keys such as settings, grid and seeds`);
  }
  checkFormat({ format: SWEEP_FORMAT.format, version: 1, ...given }, SWEEP_FORMAT, source);
  return parseWith(sweepSchema, given, source);
}

export function readSweepFile(path: string): unknown {
  const lineCounter = new LineCounter();
  const text = readText(path, MAX_BYTES);
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw new InputError(`${path}, line ${lineCounter.linePos(fault.pos[0]).line}: ${fault.message}`);
  visit(document, {
    Scalar(_key, node) {
      // YAML 1.2 reads 5_000_000 and 5,000,000 as text.
      const isGrouped =
        node.type === 'PLAIN' && /^[1-9]\d{0,2}(_\d{3})+$|^[1-9]\d{0,2}(,\d{3})+$/.test(`${node.value}`);
      if (isGrouped) node.value = Number(`${node.value}`.replace(/\D/g, ''));
      // Between brackets a comma separates values, so [10,500,000] would quietly be three numbers.
      if (node.type === 'PLAIN' && node.range && /^,0\d\d$/.test(text.slice(node.range[0] - 1, node.range[1]))) {
        const { line } = lineCounter.linePos(node.range[0]);
        throw new InputError(`${path}, line ${line}: between brackets a comma separates values; write 10_000 or 10000`);
      }
    },
  });
  try {
    return document.toJS();
  } catch (error) {
    throw new InputError(`${path}: ${messageOf(error)}`);
  }
}
