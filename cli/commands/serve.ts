import { Console } from 'node:console';
import { agentCommand, useAgent } from '../agent-command.js';
import { bitsFlag } from '../family-flags.js';
import { exitWithOutput } from '../print.js';

export const command = agentCommand('serve', 'Offer an agent over the line protocol', bitsFlag, async (flags) => {
  exitWithOutput();
  // Standard output is the protocol's alone, whatever a module logs.
  globalThis.console = new Console(process.stderr);
  const { atWidth } = await import('../../src/agent/fit.js');
  const { serve } = await import('../../agents/external/serve.js');
  await useAgent(flags, (agent) => serve(flags.bits ? atWidth(agent, flags.bits) : agent));
});
