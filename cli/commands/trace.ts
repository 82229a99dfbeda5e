import { gameTokens, parseTokens } from '../../src/agent/protocol.js';
import { shapeOfTokens, trace, traceTable } from '../../src/agent/trace.js';
import { parseGame } from '../../src/game/notation.js';
import { checkRules } from '../../src/game/rules.js';
import { rulesSetting } from '../../src/mastery/result.js';
import { InputError, quote } from '../../src/support/errors.js';
import { agentCommand, loadOptions } from '../agent-command.js';
import { bitsFlag } from '../family-flags.js';
import { jsonFlag, textFlag } from '../flags.js';
import { plainText, printJson, printTable } from '../print.js';

const tokens = { ...textFlag('tokens', 'Tokens, such as "RESET 3 4 6 SEP"'), conflicts: ['game', 'feed'] };
const game = textFlag('game', 'Boards, such as "3,4,6 2,4,6 2,4,1"; the controller is to move on the last');
const about = "Show a controller's state and output after every token";

export const command = agentCommand('trace', about, { tokens, game, ...bitsFlag, ...jsonFlag }, async (flags) => {
  const { rulesText } = await import('../../src/mastery/text.js');
  const { resolveAgent } = await import('../../agents/load.js');
  if (flags.game === undefined && flags.tokens === undefined) throw new InputError('give --tokens or --game');
  const options = await loadOptions(flags);
  const source = await resolveAgent(flags.agent, options);
  if (!source.controller) throw new InputError(`agent ${quote(flags.agent)} reads no tokens, so it has no trace`);
  const agent = await source.agent();
  await agent.close?.();
  const played = checkRules(options.rules ?? agent.rules);
  const history = flags.game === undefined ? undefined : parseGame(flags.game, played);
  const given = history ? gameTokens(history, 'single', 'post-move') : parseTokens(flags.tokens as string);
  const controller = source.controller(shapeOfTokens(given, { name: flags.agent }, flags.bits));
  const feed = agent.feed ?? 'decision';
  const result = trace(controller, history ? gameTokens(history, controller.protocol, feed) : given, flags.bits);
  if (flags.json) return printJson(result.entries);
  const size = result.stateBits === null ? '' : `; state size ${result.stateBits} bits`;
  const game = rulesText(rulesSetting(agent, played, result.bits));
  const setting = `protocol ${controller.protocol}${game}${history ? `, feed ${feed}` : ''}`;
  console.log(plainText(`${controller.name}: ${setting}, N = ${result.heaps}, B = ${result.bits}${size}`));
  const { head, rows } = traceTable(result.entries, played);
  printTable(head, rows);
});
