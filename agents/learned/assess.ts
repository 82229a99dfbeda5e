import { mastery } from '../../src/mastery/mastery.js';
import type { Score } from '../../src/mastery/result.js';
import type { OnProgress } from '../../src/support/progress.js';
import { bidderAgent } from '../../src/tokens/bidder.js';
import { machineBidder } from '../../src/tokens/machine.js';
import type { StoredModel } from './trainer.js';

/** Strong mastery of a rounded model for any number of heaps. Null if it has no machine, or learned another game. */
export async function proveModel({ machine, config }: StoredModel, onProgress?: OnProgress): Promise<Score | null> {
  if (!machine || config.maxTake) return null;
  const agent = bidderAgent(machineBidder(machine, 'the rounded network'));
  return (await mastery(agent, { heaps: 'any' }, { method: 'automaton', only: ['strong'], onProgress })).strong;
}
