import { agentCommand, scoreAgent } from '../agent-command.js';
import { familyFlags, requiredFamily, roleFlag } from '../family-flags.js';
import { choiceFlag, integerFlag, jsonFlag } from '../flags.js';
import { printResult } from '../print.js';
import { callsFlag, scoringFlags } from '../scoring-flags.js';

const method = choiceFlag('method', 'How to score (default auto)', ['auto', 'exact', 'sampled']);
const samples = integerFlag('samples', 'Winning boards in a sample, and lost ones (default 10,000 of each)', 1);
const own = { ...familyFlags, ...roleFlag, ...scoringFlags, ...callsFlag, method, samples, ...jsonFlag };

export const command = agentCommand('accuracy', 'Score moves, policies and values on average', own, async (flags) => {
  const { accuracy, accuracyLines } = await import('../../src/mastery/accuracy/accuracy.js');
  const family = await requiredFamily(flags);
  const { role, method, samples, budget, maxCalls } = flags;
  const options = { role, method, samples, budget, maxCalls };
  const result = await scoreAgent(flags, (agent, shared) => accuracy(agent, family, { ...shared, ...options }));
  printResult(flags, result, accuracyLines);
});
