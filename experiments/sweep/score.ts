import type { LoadOptions } from '../../agents/load.js';
import type { Agent } from '../../src/agent/agent.js';
import { familyFor, inGame } from '../../src/agent/fit.js';
import type { FamilySpec } from '../../src/game/family.js';
import { type Ruleset, rulesName } from '../../src/game/rules.js';
import { checkEvidence, type Evidence } from '../../src/mastery/evidence.js';
import { checkMastery, mastery } from '../../src/mastery/mastery.js';
import { winningMoveRate } from '../../src/mastery/rate.js';
import { InputError } from '../../src/support/errors.js';
import { type Measure, questionOf } from './measure.js';
import type { PlannedRun } from './plan.js';
import { coversSetting, type Scored, scoreOn, type Trained } from './result.js';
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
  try {
    checkMastery(agent, family, { method, role, rules, budget: 'budget' in measure ? measure.budget : undefined });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The agent is named by its path, which has no place in a result that others will read.
    return {
      ...setting,
      refused: error.message.replace(/agent "(?:[^"\\]|\\.)*"/g, 'it').replaceAll(agent.name, 'it'),
    };
  }
  const scored = { ...setting, bits: bits ?? familyFor(agent, family).bits };
  if (measure.kind === 'accuracy') {
    const { heaps, samples, seed } = measure;
    return { ...scored, accuracy: await winningMoveRate(agent, { heaps, bits: bits as number, samples, seed, rules }) };
  }
  const { only, samples, seed } = { only: ['strong' as const], samples: undefined, seed: undefined, ...measure };
  const result = await mastery(agent, family, { method, role, rules, only, samples, seed, budget: measure.budget });
  const masteries = only.map((name) => {
    const { witness } = result[name];
    return [
      name,
      { ...result[name], witness: JSON.stringify(witness).length > MAX_WITNESS_CHARACTERS ? null : witness },
    ];
  });
  return { ...scored, ...Object.fromEntries(masteries), assumes: result.assumes };
}
