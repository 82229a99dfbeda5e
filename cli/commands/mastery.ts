import { MASTERIES, type MasteryResult } from '../../src/mastery/result.js';
import { countText, methodText, scoreText, witnessLines } from '../../src/mastery/text.js';
import { familyFlags, requiredFamily, roleFlag } from '../family-flags.js';
import { agentFlags, agentPositional, defineCommand, jsonFlag, loadOptions, seedFlag } from '../flags.js';
import { plainText, printJson, printTable } from '../print.js';
import { scoringFlags } from '../scoring-flags.js';

export const command = defineCommand({
  command: 'mastery <agent>',
  describe: 'Score an agent on strong, weak and restoration mastery',
  builder: (cli) =>
    cli.positional('agent', agentPositional).options({
      ...familyFlags,
      ...roleFlag,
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
    const family = await requiredFamily(flags);
    const { role, method, samples, budget, seed } = flags;
    const result = await withAgent(flags.agent, loadOptions(flags), (agent) =>
      withProgress(({ onProgress }) => mastery(agent, family, { role, method, samples, budget, seed, onProgress })),
    );
    if (flags.json) printJson(result);
    else printResult(result);
  },
});

function printResult(result: MasteryResult): void {
  const say = (line = '') => console.log(plainText(line));
  say(
    `${result.agent} on ${result.family.description}, role ${result.role}${result.feed ? `, feed ${result.feed}` : ''}`,
  );
  say();
  printTable(
    ['mastery', 'verdict', 'score', 'passed', 'how'],
    MASTERIES.map((name) => {
      const score = result[name];
      return [name, score.verdict, scoreText(score), countText(score), methodText(score)];
    }),
  );
  // Masteries that share a witness or a note are named together.
  const blocks = new Map<string, string[]>();
  const add = (name: string, text: string) => blocks.set(text, [...(blocks.get(text) ?? []), name]);
  for (const name of MASTERIES) {
    const { witness } = result[name];
    if (witness) add(name, ['Witness against', ...witnessLines(witness)].join('\n'));
  }
  for (const name of MASTERIES) {
    const { reason, distribution } = result[name];
    if (reason) add(name, ['Note on', ...reason.split('; ').map(sentence)].join('\n'));
    if (distribution && distribution !== 'uniform') add(name, `Distribution for\n${sentence(distribution)}`);
  }
  for (const [text, names] of blocks) {
    const [lead, ...lines] = text.split('\n');
    say();
    say(`${lead} ${new Intl.ListFormat('en-GB').format(names)} mastery:`);
    for (const line of lines) say(`  ${line}`);
  }
  if (result.assumes.length > 0) say();
  for (const assumption of result.assumes) say(`Assumes: ${assumption}`);
}

const sentence = (text: string): string => `${text[0].toUpperCase()}${text.slice(1)}.`;
