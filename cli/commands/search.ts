import { agentCommand, scoreAgent } from '../agent-command.js';
import { familyFlags, requiredFamily, roleFlag } from '../family-flags.js';
import { jsonFlag, parseNumber, textFlag, valueFlag, wordsOf } from '../flags.js';
import { printResult } from '../print.js';
import { scoringFlags } from '../scoring-flags.js';

const simulations = valueFlag('simulations', 'The sizes of search (default 0,4,16,64,256)', (text) =>
  wordsOf(text).map((count) => parseNumber('simulations', count)),
);
const out = textFlag('out', 'A folder for the figure of mastery against simulations');
const own = { ...familyFlags, ...roleFlag, simulations, out, ...scoringFlags, ...jsonFlag };

export const command = agentCommand(
  'search',
  'Score an agent inside tree searches of several sizes',
  own,
  async (flags) => {
    const { searchCurve, searchLines } = await import('../../experiments/search-curve.js');
    const family = await requiredFamily(flags);
    const { simulations, out, role, method, samples, budget } = flags;
    const result = await scoreAgent(flags, async (agent, shared) => ({
      points: await searchCurve(agent, family, { ...shared, simulations, out, role, method, samples, budget }),
    }));
    printResult(flags, result, ({ points }) => searchLines(flags.agent, points));
  },
);
