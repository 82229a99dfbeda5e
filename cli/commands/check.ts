import { stamped } from '../../src/io/provenance.js';
import { loadRules } from '../../src/io/rules.js';
import { rulesText } from '../../src/mastery/text.js';
import { familyFlags, optionalFamily } from '../family-flags.js';
import {
  agentFlags,
  agentPositional,
  defineCommand,
  integerFlag,
  jsonFlag,
  loadOptions,
  rulesFlag,
  seedFlag,
} from '../flags.js';
import { plainText, printJson, printTable } from '../print.js';

export const command = defineCommand({
  command: 'check <agent>',
  describe: "Test an agent's determinism, declared frames and batches; exit 1 on a fault",
  builder: (cli) =>
    cli.positional('agent', agentPositional).options({
      ...familyFlags,
      ...rulesFlag,
      samples: integerFlag('samples', 'Histories to ask about (default 500)', 1, 1_000_000),
      ...seedFlag,
      ...agentFlags,
      ...jsonFlag,
    }),
  async handler(flags) {
    const { withAgent } = await import('../../agents/load.js');
    const { checkAgent } = await import('../../agents/check.js');
    const { bits, samples, seed } = flags;
    const named = await optionalFamily(flags);
    const rules = await loadRules(flags.rules);
    const report = await withAgent(flags.agent, loadOptions({ ...flags, rules }), (agent, file) => {
      const family = named ?? (bits === undefined ? undefined : { heaps: agent.heaps ?? 4, bits });
      return stamped(file, () => checkAgent(agent, { family, rules, samples, seed }));
    });
    if (flags.json) return printJson(report);
    const game = rulesText(report);
    console.log(plainText(`${report.agent}: no fault in ${report.histories} histories from ${report.family}${game}`));
    printTable(
      ['check', 'outcome'],
      report.checks.map(({ check, outcome }) => [check, outcome]),
    );
  },
});
