import { Console } from 'node:console';
import { atWidth } from '../../src/agent/fit.js';
import { bitsFlag } from '../family-flags.js';
import { agentFlags, agentPositional, defineCommand, loadOptions, rulesFlag, seedFlag } from '../flags.js';
import { exitWithOutput } from '../print.js';

export const command = defineCommand({
  command: 'serve <agent>',
  describe: 'Offer an agent over the line protocol, on standard input and output',
  builder: (cli) =>
    cli.positional('agent', agentPositional).options({ ...bitsFlag, ...rulesFlag, ...agentFlags, ...seedFlag }),
  async handler(flags) {
    exitWithOutput();
    // Standard output is the protocol's alone, whatever a module logs.
    globalThis.console = new Console(process.stderr);
    const { withAgent } = await import('../../agents/load.js');
    const { serve } = await import('../../agents/external/serve.js');
    await withAgent(flags.agent, loadOptions(flags), (agent) => serve(flags.bits ? atWidth(agent, flags.bits) : agent));
  },
});
