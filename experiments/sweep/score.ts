import type { LoadOptions } from '../../agents/load.js';
import type { Agent } from '../../src/agent/agent.js';
import { familyFor, inGame } from '../../src/agent/fit.js';
import type { FamilySpec } from '../../src/game/family.js';
import { type Ruleset, rulesName } from '../../src/game/rules.js';
import { accuracy, checkAccuracy, hasPredictions } from '../../src/mastery/accuracy/accuracy.js';
import { checkEvidence, type Evidence } from '../../src/mastery/evidence.js';
import { checkMastery, mastery } from '../../src/mastery/mastery.js';
import { winningMoveRate } from '../../src/mastery/rate.js';
import { InputError } from '../../src/support/errors.js';
import { type Measure, questionOf } from './measure.js';
import type { PlannedRun } from './plan.js';
import { coversSetting, policyScores, type Scored, scoreOn, type Trained } from './result.js';
import { loadGame } from './settings.js';

/** What a run's training left, whoever did it. */
export interface Learned {
  readonly trained: Trained;
  /** The one file that its agent is loaded from, if there is one. */
  readonly file?: string;
  final(options: LoadOptions): Promise<Agent>;
  /** Left out for an agent that was never rounded, which is its own unrounded agent. */
  unrounded?(options: LoadOptions): Promise<Agent>;
}

const MAX_WITNESS_CHARACTERS = 1000;
/** For an outside agent whose width neither it nor its sweep states. */
const DEFAULT_BITS = 4;

/** Adds to `scores` those that the run lacks, and calls `onShare` after each. */
export async function scoreRun(
  run: PlannedRun,
  learned: Learned,
  base: string,
  scores: Scored[],
  onShare: (share: number) => void,
): Promise<void> {
  // An outside agent may take long to start, so each is kept for the next measure.
  const agents = new Map<string, Agent>();
  async function score(measure: Measure): Promise<Scored> {
    const load = learned[measure.weights];
    const final: Measure = { ...measure, weights: 'final' };
    if (!load) return { ...(scoreOn({ scores }, final) ?? (await score(final))), measure };
    const rules = await loadGame(measure.rules ? measure : run.config, base);
    const feed = (measure.kind === 'mastery' && measure.feed) || undefined;
    const key = JSON.stringify([measure.weights, feed, measure.rules]);
    const agent = agents.get(key) ?? (await load({ feed, rules }));
    agents.set(key, agent);
    return apply(agent, measure, run, rules);
  }
  try {
    for (const [i, measure] of run.measures.entries()) {
      if (scoreOn({ scores }, measure)) continue;
      const scored = await score(measure);
      for (const other of scores) {
        const isAlike = coversSetting(scored, other, run.config) || coversSetting(other, scored, run.config);
        if (isAlike)
          checkEvidence(
            run.id,
            [scored, other].map((one) => evidenceOf(one, run)),
          );
      }
      scores.push(scored);
      onShare((i + 1) / run.measures.length);
    }
  } finally {
    await Promise.all([...agents.values()].map((agent) => agent.close?.()));
  }
}

function evidenceOf({ measure, bits, strong, weak, restoration, accuracy, policy }: Scored, run: PlannedRun): Evidence {
  const { family, role } = questionOf(measure);
  const starts = { ...family, bits: bits ?? family.bits ?? run.config.bits };
  return { family: starts, role, strong, weak, restoration, rate: accuracy, move: policy?.move } as Evidence;
}

/** A measure that cannot apply to the agent is an answer. Any fault once it has begun is a failure. */
async function apply(agent: Agent, measure: Measure, run: PlannedRun, rules: Ruleset | undefined): Promise<Scored> {
  const { family: given, method, role } = questionOf(measure);
  const bits = given.bits ?? ('heaps' in given ? (run.config.bits ?? agent.bits ?? DEFAULT_BITS) : undefined);
  const family = { ...given, bits } as FamilySpec;
  const setting = { measure, feed: agent.feed ?? null, rules: rulesName(inGame(agent, rules).rules) };
  const { samples, seed, budget } = { samples: undefined, seed: undefined, budget: undefined, ...measure };
  const options = { method, role, rules, samples, seed, budget };
  const ofPolicy = { ...options, method: method === 'exact' ? method : 'sampled' } as const;
  try {
    if (measure.kind === 'policy') checkAccuracy(agent, family, ofPolicy);
    else checkMastery(agent, family, options);
  } catch (error) {
    return { ...setting, refused: refusal(error, agent) };
  }
  const scored = { ...setting, bits: bits ?? familyFor(agent, family).bits };
  const policy = (): Promise<Partial<Scored>> =>
    accuracy(agent, family, ofPolicy).then(
      (result) => ({ policy: policyScores.parse(result), assumes: [...result.assumes] }),
      // That the boards are too many for the budget shows only on the way.
      (error) =>
        /^method exact does not apply/.test(error.message) ? { refused: refusal(error, agent) } : Promise.reject(error),
    );
  if (measure.kind === 'policy') return { ...scored, ...(await policy()) };
  if (measure.kind === 'accuracy') {
    const shape = { heaps: measure.heaps, bits: bits as number };
    return { ...scored, accuracy: await winningMoveRate(agent, { ...shape, samples, seed, rules }) };
  }
  const only = measure.kind === 'proof' ? (['strong'] as const) : measure.only;
  const result = await mastery(agent, family, { ...options, only });
  const masteries = only.map((name) => {
    const isShort = JSON.stringify(result[name].witness).length <= MAX_WITNESS_CHARACTERS;
    return [name, { ...result[name], witness: isShort ? result[name].witness : null }];
  });
  const isUnasked = method !== 'automaton' && run.measures.every(({ kind }) => kind !== 'policy');
  const also = isUnasked && (await hasPredictions(agent, family, { rules })) ? await policy() : {};
  return { ...scored, ...Object.fromEntries(masteries), policy: also.policy, assumes: result.assumes };
}

/** The agent is named by its path, which has no place in a result that others will read. */
function refusal(error: unknown, { name }: Agent): string {
  if (!(error instanceof InputError)) throw error;
  return error.message.replace(/agent "(?:[^"\\]|\\.)*"/g, 'it').replaceAll(name, 'it');
}
