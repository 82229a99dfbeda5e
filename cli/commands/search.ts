import { stamped } from '../../src/io/provenance.js';
import { loadRules } from '../../src/io/rules.js';
import { MASTERIES } from '../../src/mastery/result.js';
import { countText, tableLines } from '../../src/mastery/text.js';
import { familyFlags, requiredFamily, roleFlag } from '../family-flags.js';
import {
  agentFlags,
  agentPositional,
  defineCommand,
  jsonFlag,
  loadOptions,
  parseNumber,
  rulesFlag,
  seedFlag,
  textFlag,
  valueFlag,
} from '../flags.js';
import { plainText, printJson } from '../print.js';
import { scoringFlags } from '../scoring-flags.js';

export const command = defineCommand({
  command: 'search <agent>',
  describe: "Score an agent's policy and value inside tree searches of several sizes",
  builder: (cli) =>
    cli.positional('agent', agentPositional).options({
      ...familyFlags,
      ...rulesFlag,
      ...roleFlag,
      simulations: valueFlag('simulations', 'The sizes of search (default 0,4,16,64,256)', (text) =>
        text
          .trim()
          .split(/[\s,;]+/)
          .map((count) => parseNumber('simulations', count)),
      ),
      out: textFlag('out', 'A folder for the figure of mastery against simulations'),
      ...scoringFlags,
      ...seedFlag,
      ...agentFlags,
      ...jsonFlag,
    }),
  async handler(flags) {
    const [{ withAgent }, { searchCurve }, { withProgress }] = await Promise.all([
      import('../../agents/load.js'),
      import('../../experiments/search-curve.js'),
      import('../progress.js'),
    ]);
    const family = await requiredFamily(flags);
    const { simulations, out, role, method, samples, budget, seed } = flags;
    const options = { rules: await loadRules(flags.rules), simulations, out, role, method, samples, budget, seed };
    const result = await withAgent(flags.agent, loadOptions({ ...flags, rules: options.rules }), (agent, file) =>
      withProgress(({ onProgress }) =>
        stamped(file, async () => ({ points: await searchCurve(agent, family, { ...options, onProgress }) })),
      ),
    );
    if (flags.json) return printJson(result);
    const rows = result.points.map((point) => [
      String(point.simulations),
      ...MASTERIES.map((kind) => `${point[kind].verdict} ${countText(point[kind])} (${point[kind].method})`),
    ]);
    console.log(
      tableLines({ ...result.points[0], agent: flags.agent }, [['simulations', ...MASTERIES], ...rows])
        .map(plainText)
        .join('\n'),
    );
  },
});
