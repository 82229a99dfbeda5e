// A measure is one fully stated way to score a run. Runs are compared only on equal measures.

import { z } from 'zod';
import { FEEDS } from '../../src/agent/agent.js';
import { barrierFamily, checkFamily, ROLES } from '../../src/game/family.js';
import { parseBoard } from '../../src/game/notation.js';
import { MASTERIES } from '../../src/mastery/result.js';
import { InputError } from '../../src/support/errors.js';
import { remembered } from '../../src/support/remembered.js';
import { gameOf } from './settings.js';
import { DEFAULT_ACCURACY, DEFAULT_SCORE, type FamilyEntry, PROVERS, type ScoreSpec } from './spec.js';

/** `final` is the model that plays; `unrounded` is its weights before any rounding. */
const weights = z.enum(['final', 'unrounded']);
const size = z.union([z.int(), z.literal('any')]);
/** Left out, the game is the run's own. A module is named as in the sweep file, and known by its digest. */
const game = { rules: z.string().optional(), rulesDigest: z.string().optional() };

/** Here and below, a width that is left out is the run's own. */
export const accuracyMeasure = z.object({
  kind: z.literal('accuracy'),
  weights,
  heaps: z.int(),
  bits: z.int().optional(),
  samples: z.int(),
  seed: z.int(),
  ...game,
});

const onFamily = {
  weights,
  name: z.string().optional(),
  family: z.union([
    z.object({ heaps: size, bits: size.optional() }),
    z.object({ boards: z.array(z.array(z.int())), bits: z.int().optional(), sample: z.boolean().optional() }),
  ]),
  method: z.string(),
  role: z.enum(ROLES),
};
const effort = { samples: z.int(), seed: z.int(), budget: z.int(), ...game };

const masteryMeasure = z.object({
  kind: z.literal('mastery'),
  ...onFamily,
  /** Null for the network's own feed. */
  feed: z.enum(FEEDS).nullable(),
  only: z.array(z.enum(MASTERIES)),
  ...effort,
});

/** The scores of `nimgym accuracy`. */
const policyMeasure = z.object({ kind: z.literal('policy'), ...onFamily, ...effort });

/** Strong mastery of any number of heaps, by the first prover that applies. */
const proofMeasure = z.object({ kind: z.literal('proof'), weights, bits: size.optional(), budget: z.int(), ...game });

export const measureSchema = z.discriminatedUnion('kind', [
  accuracyMeasure,
  masteryMeasure,
  policyMeasure,
  proofMeasure,
]);

export type Measure = z.output<typeof measureSchema>;
export type AccuracyMeasure = z.output<typeof accuracyMeasure>;
export type FamilyMeasure = z.output<typeof masteryMeasure | typeof policyMeasure>;

/** Equal for measures that give equal scores. A name is only a heading. */
export const measureKey = remembered(
  (measure: Measure) => JSON.stringify({ ...measureSchema.parse(measure), name: undefined }),
  new WeakMap(),
);

export function distinctMeasures<M extends Measure>(measures: readonly M[]): M[] {
  return [...new Map(measures.map((measure) => [measureKey(measure), measure])).values()];
}

/** What any measure asks, in the terms of `mastery`. The method of a proof depends on the agent. */
export function questionOf(measure: Measure): Pick<FamilyMeasure, 'family' | 'method' | 'role'> {
  if ('family' in measure) return { family: measure.family, method: measure.method, role: measure.role };
  return measure.kind === 'proof'
    ? { family: { heaps: 'any', bits: measure.bits }, method: 'auto', role: 'both' }
    : { family: { heaps: measure.heaps, bits: measure.bits }, method: 'sampled', role: 'first' };
}

/** `base` is the folder that a module of rules is named from. */
export function measuresOf(spec: ScoreSpec, base: string): Measure[] {
  const stated = Object.fromEntries(Object.entries(spec).filter(([, value]) => value !== undefined)) as ScoreSpec;
  const { accuracy, mastery = [], policy = [], proof, unrounded, seed, budget } = { ...DEFAULT_SCORE, ...stated };
  const shared = { weights: 'final', ...(spec.rules !== undefined && gameOf(spec.rules, base)) } as const;
  const rising = (sizes?: number[]) => sizes?.toSorted((a, b) => a - b);
  const on = (entry: FamilyEntry) => {
    const { name, method, role, samples } = entry;
    return { ...shared, name, family: familyOf(entry), method, role, samples, seed, budget };
  };
  const samples = accuracy?.samples ?? DEFAULT_ACCURACY.samples;
  const final: Measure[] = [
    ...(rising(stated.accuracy?.bits) ?? [undefined]).flatMap((bits) =>
      (rising(accuracy?.heaps) ?? []).map(
        (heaps) => ({ kind: 'accuracy', ...shared, heaps, bits, samples, seed }) as const,
      ),
    ),
    ...mastery.flatMap((entry) => {
      const only = MASTERIES.filter((kind) => entry.only?.includes(kind) ?? true);
      return (entry.feed ?? [null]).map((feed) => ({ kind: 'mastery', ...on(entry), feed, only }) as const);
    }),
    ...policy.map((entry) => ({ kind: 'policy', ...on(entry) }) as const),
    ...(proof ? [{ kind: 'proof', ...shared, ...(proof !== true && proof), budget } as const] : []),
  ];
  // The proof is of the network that plays, and unrounded weights have no finite state for the automaton method.
  const again = final.filter((measure) => unrounded && !['auto', 'automaton'].includes(questionOf(measure).method));
  const all = [...final, ...again.map((measure) => ({ ...measure, weights: 'unrounded' }))];
  return distinctMeasures(all.map((measure) => measureSchema.parse(measure)));
}

function familyOf({ heaps, boards, barrier, bits, method }: FamilyEntry): FamilyMeasure['family'] {
  if ([heaps, boards, barrier].filter((key) => key !== undefined).length !== 1) {
    throw new InputError('a family needs either heaps or boards or barrier');
  }
  const isProver = PROVERS.includes(method);
  const open = bits === 'any' && !isProver ? 'bits' : heaps === 'any' && method === 'exact' && 'heaps';
  if (open) throw new InputError(`${open}: any needs the ${PROVERS.join(' or ')} method`);
  if (heaps !== undefined) return { heaps, bits };
  if (isProver || bits === 'any') throw new InputError(`the ${method} method needs heaps, not boards`);
  const family = boards ? { boards } : barrierFamily(barrier as number);
  const listed = family.boards.map((board) => [...(typeof board === 'string' ? parseBoard(board) : board)]);
  checkFamily({ boards: listed, bits });
  return { ...family, boards: listed, bits };
}
