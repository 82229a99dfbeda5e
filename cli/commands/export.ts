import { agentCommand, useAgent } from '../agent-command.js';
import { anyBitsFlag } from '../family-flags.js';
import { textFlag } from '../flags.js';
import { plainText } from '../print.js';

const out = textFlag('out', 'The file to write; FILE.lean is a proof for Lean 4 (default: standard output)');
const force = { type: 'boolean', describe: 'Replace a different file' } as const;
const about = "Write an agent's tables, or a certificate of its mastery, which others can check";

export const command = agentCommand('export', about, { ...anyBitsFlag, out, force }, async (flags) => {
  const { exportAgent } = await import('../../src/io/export.js');
  const { out, bits, force } = flags;
  const { text, summary } = await useAgent(flags, (agent, rules) => exportAgent(agent, { out, bits, rules, force }));
  if (out === undefined) process.stdout.write(text);
  else console.log(plainText(`${out}: ${summary}`));
});
