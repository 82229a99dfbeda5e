import { ROLES } from '../../src/game/family.js';
import { familyFlags, optionalFamily } from '../family-flags.js';
import {
  agentFlags,
  agentPositional,
  choiceFlag,
  defineCommand,
  integerFlag,
  loadOptions,
  rulesFlag,
} from '../flags.js';
import { exitWithOutput } from '../print.js';

export const command = defineCommand({
  command: 'play <agent>',
  describe: 'Play against an agent in the terminal, by default from 1,3,5,7',
  builder: (cli) =>
    cli.positional('agent', agentPositional).options({
      ...familyFlags,
      ...rulesFlag,
      role: choiceFlag('role', 'The side that the agent takes (default second; both tosses a coin)', ROLES),
      seed: integerFlag('seed', 'Seed of the start and the coin (default: a new one for each game)', 0),
      ...agentFlags,
    }),
  async handler(flags) {
    exitWithOutput();
    const { withAgent } = await import('../../agents/load.js');
    const { play } = await import('../../agents/play.js');
    const family = (await optionalFamily(flags)) ?? { boards: [[1, 3, 5, 7]], bits: flags.bits };
    const { loadRules } = await import('../../src/io/rules.js');
    const rules = await loadRules(flags.rules);
    await withAgent(flags.agent, loadOptions({ ...flags, rules }), (agent) =>
      play(agent, family, { rules, role: flags.role, seed: flags.seed }),
    );
  },
});
