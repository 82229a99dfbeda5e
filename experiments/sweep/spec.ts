// A sweep as its user writes it.
import { LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { FEEDS } from '../../src/agent/agent.js';
import { MAX_BITS, MAX_HEAPS } from '../../src/game/board.js';
import { ROLES } from '../../src/game/family.js';
import { isNumeric } from '../../src/game/notation.js';
import type { Rules, Ruleset } from '../../src/game/rules.js';
import { readText } from '../../src/io/files.js';
import { DEFAULT_BUDGET, MAX_BUDGET } from '../../src/mastery/budget.js';
import { MAX_SAMPLES } from '../../src/mastery/mastery.js';
import { METHODS } from '../../src/mastery/methods/methods.js';
import { MASTERIES } from '../../src/mastery/result.js';
import { grouped, InputError, readingAt } from '../../src/support/errors.js';
import { checkFormat } from '../../src/support/format.js';
import { choice, parseWith } from '../../src/support/schema.js';

export const SWEEP_FORMAT = { format: 'nimgym-sweep', version: 1 } as const;
export const MAX_SEEDS = 1000;
const MAX_BYTES = 1_000_000;

const isDistinct = (items: unknown[]) => new Set(items.map((value) => JSON.stringify(value))).size === items.length;

/** A list with no value twice. One value by itself is a list of one. */
function listOf<T extends z.ZodType>(item: T) {
  return z.preprocess(
    (value: z.input<T> | z.input<T>[]) => (Array.isArray(value) ? value : [value]),
    z.array(item).min(1, 'the list is empty').refine(isDistinct, 'a value is listed twice'),
  );
}

/** What a text means if it was only quoted by habit, as in `seeds: "2"`. */
export function unquoted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unquoted);
  if (typeof value !== 'string') return value;
  const text = GROUPED.test(value.trim()) ? value.replace(/\D/g, '') : value.trim().toLowerCase();
  return isNumeric(text) ? Number(text) : text === 'true' || text === 'false' ? text === 'true' : value;
}

const GROUPED = /^[1-9]\d{0,2}(_\d{3})+$|^[1-9]\d{0,2}(,\d{3})+$/;
const quotable = <T extends z.ZodType>(schema: T) => z.preprocess((value: z.input<T>) => unquoted(value), schema);
const whole = (min: number, max = Number.MAX_SAFE_INTEGER, limit?: string) =>
  quotable(z.int().min(min).max(max, limit));
const orAny = <T extends z.ZodType>(schema: T) => z.union([schema, choice(['any'])]);

const name = z.union([z.string().trim().min(1).max(200), z.number().transform(String)], 'must be a short text');
const heaps = whole(1, MAX_HEAPS, `the limit is ${grouped(MAX_HEAPS)} heaps`);
const bits = whole(1, MAX_BITS);
const samples = whole(1, MAX_SAMPLES);
const flag = quotable(z.boolean());
const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const value = z.union([scalar, z.array(z.union([scalar, z.array(scalar)]))], 'a setting takes a value or a list');
const rules = z.preprocess(
  (given: string | Rules) => (given as Ruleset | null)?.text ?? given,
  z.string('name the game, or the path of its module'),
);
const prose = z.string('give a text, and quote one that holds a colon').trim().min(1).max(5000);
const words = z.union([z.string().trim().min(1), z.array(scalar.transform(String)).min(1)], 'give a list of words');

const seedLimit = `the limit is ${grouped(MAX_SEEDS)} seeds`;
const seedList = z.array(z.int().min(0)).min(1).max(MAX_SEEDS, seedLimit).refine(isDistinct, 'a seed is listed twice');
const seeds = quotable(
  z.union([z.int().min(1).max(MAX_SEEDS, seedLimit), seedList], 'give a number of seeds, or a list of them'),
);

// `auto` is left out on purpose: it could score two runs of one table by different methods.
export const STATED_METHODS = METHODS.filter((method) => method !== 'auto') as [string, ...string[]];
/** Those that read an agent's inside, and so can prove it for any number of heaps. */
export const PROVERS = STATED_METHODS.filter((method) => method !== 'exact' && method !== 'sampled');

const board = z.union([z.string(), z.array(quotable(z.number()))], 'write a board as [1, 3, 5] or "1,3,5"');
const onFamily = {
  name: name.optional(),
  heaps: orAny(heaps).optional(),
  boards: z.array(board).optional(),
  barrier: whole(1).optional(),
  bits: orAny(bits).optional(),
  role: choice(ROLES).default('both'),
  samples: samples.default(1000),
};

const masterySpec = z.strictObject({
  ...onFamily,
  method: choice(STATED_METHODS),
  feed: listOf(choice(FEEDS)).optional(),
  only: listOf(choice(MASTERIES)).optional(),
});

const scoreSpec = z.strictObject({
  accuracy: z
    .strictObject({ heaps: listOf(heaps), bits: listOf(bits).optional(), samples: samples.optional() })
    .nullish(),
  mastery: z.array(masterySpec).optional(),
  policy: z.array(z.strictObject({ ...onFamily, method: choice(['exact', 'sampled']) })).optional(),
  proof: z.union([flag, z.strictObject({ bits: orAny(bits) })], 'give true, false or {bits: any}').optional(),
  unrounded: flag.optional(),
  rules: rules.optional(),
  seed: whole(0).optional(),
  budget: whole(1, MAX_BUDGET).optional(),
});

export const DEFAULT_ACCURACY = { heaps: [20, 100, 1000], samples: 1000 };
export const DEFAULT_SCORE = { accuracy: DEFAULT_ACCURACY, proof: true, seed: 0, budget: DEFAULT_BUDGET };

/** What the whole sweep may state, and each group again. */
const level = {
  settings: z.record(z.string(), value).nullish(),
  grid: z.record(z.string(), listOf(value)).nullish(),
  seeds: seeds.optional(),
  rules: rules.optional(),
  train: words.nullish(),
  agent: words.nullish(),
  timeout: quotable(z.number().positive().max(1_000_000)).optional(),
  notes: listOf(prose).optional(),
  score: scoreSpec.nullish(),
};

const sweepSchema = z.strictObject({
  format: z.string().optional(),
  version: whole(1).optional(),
  title: name.optional(),
  question: prose.optional(),
  answer: prose.optional(),
  ...level,
  groups: z
    .array(z.strictObject({ name, ...level }))
    .min(1, 'the list is empty')
    .optional(),
  success: z
    .strictObject({
      heaps: heaps.optional(),
      bits: bits.optional(),
      accuracy: quotable(z.number().gt(0).max(1)).optional(),
    })
    .optional(),
});

/** The contents of a sweep file. */
export type SweepSpec = z.input<typeof sweepSchema>;
export type CheckedSpec = z.output<typeof sweepSchema>;
export type ScoreSpec = z.output<typeof scoreSpec>;
export type FamilyEntry = Omit<z.output<typeof masterySpec>, 'feed' | 'only'>;

/** `format` and `version` may be left out, since people type this file; it is then version 1. */
export function checkSpec(given: unknown, source: string): CheckedSpec {
  if (typeof given !== 'object' || given === null || Array.isArray(given)) {
    throw new InputError(`${source} is not a sweep: it needs keys such as settings, grid and seeds`);
  }
  const { format = SWEEP_FORMAT.format, version = 1 } = given as SweepSpec;
  checkFormat({ format, version: unquoted(version) }, SWEEP_FORMAT, source);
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
      if (node.type === 'PLAIN' && GROUPED.test(String(node.value))) node.value = unquoted(node.value);
      // Between brackets a comma separates values, so [10,500,000] would quietly be three numbers.
      if (node.type === 'PLAIN' && node.range && /^,0\d\d$/.test(text.slice(node.range[0] - 1, node.range[1]))) {
        const { line } = lineCounter.linePos(node.range[0]);
        throw new InputError(`${path}, line ${line}: between brackets a comma separates values; write 10_000 or 10000`);
      }
    },
  });
  return readingAt(path, () => document.toJS());
}
