import { stamped } from '../../src/io/provenance.js';
import { loadRules } from '../../src/io/rules.js';
import { familyFlags, requiredFamily, roleFlag } from '../family-flags.js';
import {
  agentFlags,
  agentPositional,
  choiceFlag,
  defineCommand,
  integerFlag,
  jsonFlag,
  loadOptions,
  rulesFlag,
  seedFlag,
} from '../flags.js';
import { plainText, printJson } from '../print.js';
import { scoringFlags } from '../scoring-flags.js';

export const command = defineCommand({
  command: 'accuracy <agent>',
  describe: "Score an agent's moves, policy and values on average",
  builder: (cli) =>
    cli.positional('agent', agentPositional).options({
      ...familyFlags,
      ...rulesFlag,
      ...roleFlag,
      method: choiceFlag('method', 'How to score (default auto)', ['auto', 'exact', 'sampled']),
      samples: integerFlag('samples', 'Winning boards in a sample, and lost ones (default 10,000 of each)', 1),
      budget: scoringFlags.budget,
      ...seedFlag,
      ...agentFlags,
      ...jsonFlag,
    }),
  async handler(flags) {
    const [{ withAgent }, { accuracy, accuracyLines }, { withProgress }] = await Promise.all([
      import('../../agents/load.js'),
      import('../../src/mastery/accuracy/accuracy.js'),
      import('../progress.js'),
    ]);
    const family = await requiredFamily(flags);
    const { role, method, samples, budget, seed } = flags;
    const rules = await loadRules(flags.rules);
    const result = await withAgent(flags.agent, loadOptions({ ...flags, rules }), (agent, file) =>
      withProgress(({ onProgress }) =>
        stamped(file, () => accuracy(agent, family, { rules, role, method, samples, budget, seed, onProgress })),
      ),
    );
    if (flags.json) printJson(result);
    else console.log(accuracyLines(result).map(plainText).join('\n'));
  },
});
