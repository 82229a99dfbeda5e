import type { AnyWidthSpec, FamilySpec } from '../../src/game/family.js';
import { stamped } from '../../src/io/provenance.js';
import { loadRules } from '../../src/io/rules.js';
import { MASTERIES } from '../../src/mastery/result.js';
import { masteryLines } from '../../src/mastery/text.js';
import { parseChoice } from '../../src/support/errors.js';
import { anyBitsFlag, familyFlags, requiredFamily, roleFlag } from '../family-flags.js';
import { agentFlags, agentPositional, defineCommand, jsonFlag, loadOptions, rulesFlag, seedFlag } from '../flags.js';
import { plainText, printJson } from '../print.js';
import { scoringFlags } from '../scoring-flags.js';

export const command = defineCommand({
  command: 'mastery <agent>',
  describe: 'Score an agent on strong, weak and restoration mastery',
  builder: (cli) =>
    cli.positional('agent', agentPositional).options({
      ...familyFlags,
      ...anyBitsFlag,
      ...rulesFlag,
      ...roleFlag,
      only: {
        type: 'string',
        requiresArg: true,
        describe: `Score only these, such as strong,weak; repeatable [${MASTERIES.join(', ')}]`,
        coerce: (given: string | string[]) =>
          [given].flat().flatMap((text) =>
            text
              .trim()
              .split(/[\s,;]+/)
              .map((name) => parseChoice('--only', name, MASTERIES)),
          ),
      },
      ...scoringFlags,
      ...seedFlag,
      ...agentFlags,
      ...jsonFlag,
    }),
  async handler(flags) {
    const [{ withAgent }, { mastery }, { withProgress }] = await Promise.all([
      import('../../agents/load.js'),
      import('../../src/mastery/mastery.js'),
      import('../progress.js'),
    ]);
    const { bits } = flags;
    const isListed = flags.board || flags.boards || flags.barrier;
    const heaps = flags.heaps ?? (bits === 'any' && !isListed ? 'any' : undefined);
    const starts = await requiredFamily({ ...flags, heaps, bits: undefined });
    const family = { ...starts, bits } as FamilySpec | AnyWidthSpec;
    const { role, method, only, samples, budget, seed } = flags;
    const rules = await loadRules(flags.rules);
    const result = await withAgent(flags.agent, loadOptions({ ...flags, rules }), (agent, file) =>
      withProgress(({ onProgress }) =>
        stamped(file, () => mastery(agent, family, { rules, role, method, only, samples, budget, seed, onProgress })),
      ),
    );
    if (flags.json) printJson(result);
    else console.log(masteryLines(result).map(plainText).join('\n'));
  },
});
