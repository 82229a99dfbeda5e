import { type LoadOptions, withAgent } from '../../agents/load.js';
import type { Agent } from '../../src/agent/agent.js';
import { MASTERIES, mastery, winningMoveRate } from '../../src/mastery/index.js';
import { InputError } from '../../src/support/errors.js';
import { type Measure, masteryOptions } from './measure.js';
import type { Scored } from './result.js';

const MAX_WITNESS_CHARACTERS = 1000;

/** Scores the agent that `argument` names. A measure that cannot apply to it is an answer, and not a failure. */
export function scoreAgent(argument: string, options: LoadOptions, measure: Measure): Promise<Scored> {
  const feed = (measure.kind === 'mastery' && measure.feed) || undefined;
  return withAgent(argument, { ...options, feed }, async (agent) => {
    const setting = { measure, feed: agent.feed ?? null };
    try {
      return { ...setting, ...(await apply(agent, measure)) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // The agent is named by its path, which has no place in a result that others will read.
      return {
        ...setting,
        refused: error.message.replace(/agent "(?:[^"\\]|\\.)*"/g, 'it').replaceAll(argument, 'it'),
      };
    }
  });
}

async function apply(agent: Agent, measure: Measure): Promise<Partial<Scored>> {
  if (measure.kind === 'accuracy') {
    const { heaps, samples, seed } = measure;
    return { accuracy: await winningMoveRate(agent, { heaps, samples, seed }) };
  }
  const result = await (measure.kind === 'proof'
    ? mastery(agent, { heaps: 'any' }, { method: 'automaton', only: ['strong'], budget: measure.budget })
    : mastery(agent, measure.family, masteryOptions(measure)));
  const scores = Object.entries(result)
    .filter(([key]) => (MASTERIES as readonly string[]).includes(key))
    .map(([key, score]) => {
      const witness = JSON.stringify(score.witness).length > MAX_WITNESS_CHARACTERS ? null : score.witness;
      return [key, { ...score, witness }];
    });
  return { ...Object.fromEntries(scores), assumes: result.assumes };
}
