// A measure is one fully stated way to score a run. Runs are compared only on equal measures.
import { z } from 'zod';
import { FEEDS } from '../../src/agent/agent.js';
import { checkFamily, type FamilySpec, ROLES } from '../../src/game/family.js';
import { parseBoard } from '../../src/game/notation.js';
import { MASTERIES } from '../../src/mastery/result.js';
import { InputError } from '../../src/support/errors.js';
import { DEFAULT_ACCURACY, DEFAULT_SCORE, type MasterySpec, type ScoreSpec, STATED_METHODS } from './spec.js';

/** `final` is the model that plays; `unrounded` is its weights before any rounding. */
const weights = z.enum(['final', 'unrounded']);
const bits = z.int().optional();

export const accuracyMeasure = z.object({
  kind: z.literal('accuracy'),
  weights,
  heaps: z.int(),
  samples: z.int(),
  seed: z.int(),
});

const masteryMeasure = z.object({
  kind: z.literal('mastery'),
  weights,
  name: z.string().optional(),
  family: z.union([
    z.object({ heaps: z.union([z.int(), z.literal('any')]), bits }),
    z.object({ boards: z.array(z.array(z.int())), bits }),
  ]),
  method: z.enum(STATED_METHODS),
  role: z.enum(ROLES),
  /** Null for the network's own feed. */
  feed: z.enum(FEEDS).nullable(),
  only: z.array(z.enum(MASTERIES)),
  samples: z.int(),
  seed: z.int(),
  budget: z.int(),
});

/** Strong mastery of any number of heaps, by the automaton method. */
const proofMeasure = z.object({ kind: z.literal('proof'), weights, budget: z.int() });

export const measureSchema = z.discriminatedUnion('kind', [accuracyMeasure, masteryMeasure, proofMeasure]);

export type Measure = z.output<typeof measureSchema>;
export type AccuracyMeasure = z.output<typeof accuracyMeasure>;
export type MasteryMeasure = z.output<typeof masteryMeasure>;

export const masteryOptions = ({ method, role, only, samples, seed, budget }: MasteryMeasure) => ({
  method,
  role,
  only,
  samples,
  seed,
  budget,
});

const keys = new WeakMap<Measure, string>();

/** Equal for measures that give equal scores. A name is only a heading. */
export function measureKey(measure: Measure): string {
  if (!keys.has(measure)) keys.set(measure, JSON.stringify({ ...measureSchema.parse(measure), name: undefined }));
  return keys.get(measure) as string;
}

export function distinctMeasures<M extends Measure>(measures: readonly M[]): M[] {
  return [...new Map(measures.map((measure) => [measureKey(measure), measure])).values()];
}

export function measuresOf(spec: ScoreSpec): Measure[] {
  const stated = Object.fromEntries(Object.entries(spec).filter(([, value]) => value !== undefined)) as ScoreSpec;
  const { accuracy, mastery = [], proof, unrounded, seed, budget } = { ...DEFAULT_SCORE, ...stated };
  const samples = accuracy?.samples ?? DEFAULT_ACCURACY.samples;
  const weights = 'final';
  const final: Measure[] = [
    ...(accuracy?.heaps ?? [])
      .toSorted((a, b) => a - b)
      .map((heaps): Measure => ({ kind: 'accuracy', weights, heaps, samples, seed })),
    ...mastery.flatMap((entry) =>
      (entry.feed ?? [null]).map((feed): Measure => {
        const { name, method, role, samples } = entry;
        const only = MASTERIES.filter((kind) => entry.only?.includes(kind) ?? true);
        const family = familyOf(entry);
        return { kind: 'mastery', weights, name, family, method, role, feed, only, samples, seed, budget };
      }),
    ),
  ];
  // Unrounded weights have no finite state for the automaton method to search.
  const again = final.filter((measure) => unrounded && !('method' in measure && measure.method === 'automaton'));
  return distinctMeasures([
    ...final,
    ...(proof ? [{ kind: 'proof', weights, budget } as const] : []),
    ...again.map((measure): Measure => ({ ...measure, weights: 'unrounded' })),
  ]);
}

function familyOf({ heaps, boards, bits, method }: MasterySpec): MasteryMeasure['family'] {
  if ((heaps === undefined) === (boards === undefined)) throw new InputError('a mastery needs either heaps or boards');
  if (heaps === 'any' && method !== 'automaton') throw new InputError('heaps: any needs the automaton method');
  if (heaps !== undefined) return { heaps, bits };
  if (method === 'automaton') throw new InputError('the automaton method needs heaps, not boards');
  const listed = (boards ?? []).map((board) => (typeof board === 'string' ? [...parseBoard(board)] : board));
  checkFamily({ boards: listed, bits } satisfies FamilySpec);
  return { boards: listed, bits };
}
