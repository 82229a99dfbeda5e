import { ROLES } from '../../src/game/family.js';
import { familyFlags, optionalFamily } from '../family-flags.js';
import { agentFlags, agentPositional, choiceFlag, defineCommand, integerFlag, loadOptions } from '../flags.js';
import { exitWithOutput } from '../print.js';

export const command = defineCommand({
  command: 'play <agent>',
  describe: 'Play against an agent in the terminal, by default from 1,3,5,7',
  builder: (cli) =>
    cli.positional('agent', agentPositional).options({
      ...familyFlags,
      role: choiceFlag('role', 'The side that the agent takes (default second; both tosses a coin)', ROLES),
      seed: integerFlag('seed', 'Seed of the start and the coin (default: a new one for each game)', 0),
      ...agentFlags,
    }),
  async handler(flags) {
    exitWithOutput();
    const { withAgent } = await import('../../agents/load.js');
    const { play } = await import('../../agents/play.js');
    const family = (await optionalFamily(flags)) ?? { boards: [[1, 3, 5, 7]], bits: flags.bits };
    await withAgent(flags.agent, loadOptions(flags), (agent) =>
      play(agent, family, { role: flags.role, seed: flags.seed }),
    );
  },
});
