import type { AnyWidthSpec, FamilySpec } from '../../src/game/family.js';
import { MASTERIES } from '../../src/mastery/result.js';
import { parseChoice } from '../../src/support/errors.js';
import { agentCommand, scoreAgent } from '../agent-command.js';
import { anyBitsFlag, familyFlags, requiredFamily, roleFlag } from '../family-flags.js';
import { jsonFlag, wordsOf } from '../flags.js';
import { printResult } from '../print.js';
import { callsFlag, scoringFlags } from '../scoring-flags.js';

const only = {
  type: 'string',
  requiresArg: true,
  describe: `Score only these, such as strong,weak; repeatable [${MASTERIES.join(', ')}]`,
  coerce: (given: string | string[]) =>
    [given]
      .flat()
      .flatMap(wordsOf)
      .map((name) => parseChoice('--only', name, MASTERIES)),
} as const;
const own = { ...familyFlags, ...anyBitsFlag, ...roleFlag, only, ...scoringFlags, ...callsFlag, ...jsonFlag };

export const command = agentCommand('mastery', 'Score strong, weak and restoration mastery', own, async (flags) => {
  const { mastery } = await import('../../src/mastery/mastery.js');
  const { masteryLines } = await import('../../src/mastery/text.js');
  const { bits, role, method, only, samples, budget, maxCalls } = flags;
  const isListed = flags.board || flags.boards || flags.barrier;
  const heaps = flags.heaps ?? (bits === 'any' && !isListed ? 'any' : undefined);
  const family = { ...(await requiredFamily({ ...flags, heaps, bits: undefined })), bits } as FamilySpec | AnyWidthSpec;
  const options = { role, method, only, samples, budget, maxCalls };
  const result = await scoreAgent(flags, (agent, shared) => mastery(agent, family, { ...shared, ...options }));
  printResult(flags, result, masteryLines);
});
