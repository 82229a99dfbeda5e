import { agentCommand, scoreAgent } from '../agent-command.js';
import { familyFlags, optionalFamily } from '../family-flags.js';
import { integerFlag, jsonFlag } from '../flags.js';
import { plainText, printJson, printTable } from '../print.js';

const samples = integerFlag('samples', 'Histories to ask about (default 500)', 1, 1_000_000);
const about = "Test an agent's determinism, declared frames and batches; exit 1 on a fault";

export const command = agentCommand('check', about, { ...familyFlags, samples, ...jsonFlag }, async (flags) => {
  const { checkAgent } = await import('../../agents/check.js');
  const { rulesText } = await import('../../src/mastery/text.js');
  const { bits, samples } = flags;
  const named = await optionalFamily(flags);
  const report = await scoreAgent(flags, (agent, { rules, seed }) => {
    const family = named ?? (bits === undefined ? undefined : { heaps: agent.heaps ?? 4, bits });
    return checkAgent(agent, { family, rules, samples, seed });
  });
  if (flags.json) return printJson(report);
  const { agent, histories, family, checks } = report;
  console.log(plainText(`${agent}: no fault in ${histories} histories from ${family}${rulesText(report)}`));
  const rows = checks.map(({ check, outcome }) => [check, outcome]);
  printTable(['check', 'outcome'], rows);
});
