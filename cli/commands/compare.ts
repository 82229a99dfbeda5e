import { InputError } from '../../src/support/errors.js';
import { familyFlags, optionalFamily, roleFlag } from '../family-flags.js';
import {
  agentFlags,
  agentPositional,
  defineCommand,
  forceFlag,
  integerFlag,
  jsonFlag,
  rulesFlag,
  seedFlag,
  textFlag,
} from '../flags.js';
import { plainText, printJson, tableLine } from '../print.js';
import { scoringFlags } from '../scoring-flags.js';

function oneWidth(given: string | string[]): number {
  if (String(given).trim().toLowerCase() !== 'any') return familyFlags.bits.coerce(given);
  throw new InputError('leave out --bits any: compare scores one width, and then tries each bitwise machine on all');
}

export const command = defineCommand({
  command: 'compare [agents..]',
  describe: 'Score agents side by side and write a report; with none, train the default learners and score those too',
  builder: (cli) =>
    cli.positional('agents', { type: 'string', array: true, describe: agentPositional.describe }).options({
      out: { ...textFlag('out', 'The folder for the report, the figures and the models'), demandOption: true },
      ...familyFlags,
      bits: { ...familyFlags.bits, coerce: oneWidth },
      ...rulesFlag,
      ...roleFlag,
      ...scoringFlags,
      ...seedFlag,
      ...agentFlags,
      steps: integerFlag('steps', 'The most training steps for each default learner', 1),
      'curve-heaps': integerFlag('curve-heaps', 'The most heaps in the accuracy figure (default 1,000; 0 for none)', 0),
      ...forceFlag,
      ...jsonFlag,
    }),
  async handler(flags) {
    const { compare } = await import('../../experiments/compare/compare.js');
    const { closingLines, terminalTable } = await import('../../experiments/compare/terminal.js');
    const { withProgress } = await import('../progress.js');
    const { agents, out, steps, curveHeaps, force, rules, seed } = flags;
    const { role, method, samples, budget, feed, timeout, cell } = flags;
    const family = (await optionalFamily(flags)) ?? { bits: flags.bits };
    const how = { rules, role, method, samples, budget, seed, feed, timeout, cell };
    const settings = { agents, out, family, steps, curveHeaps, force, ...how };
    const comparison = await withProgress(({ onProgress, print }) => {
      if (flags.json) return compare({ ...settings, onProgress });
      let table: ReturnType<typeof terminalTable>;
      return compare({
        ...settings,
        onProgress,
        onStart(outline) {
          table = terminalTable(outline);
          print(`${table.caption}\n\n${tableLine(table.head, table.widths)}`);
        },
        onRow: (row) => print(tableLine(table.cells(row), table.widths)),
      });
    });
    if (flags.json) printJson(comparison);
    else console.log(['', ...closingLines(comparison.agents, flags.out)].map(plainText).join('\n'));
  },
});
