import { stamped } from '../../src/io/provenance.js';
import { useAgent } from '../agent-command.js';
import { bitsFlag, familyFlags } from '../family-flags.js';
import {
  agentFlags,
  agentPositional,
  defineCommand,
  integerFlag,
  jsonFlag,
  rulesFlag,
  seedFlag,
  textFlag,
} from '../flags.js';
import { printResult } from '../print.js';

export const command = defineCommand({
  command: 'grade [agent]',
  describe: 'Score a random, slow or costly player on exactly the listed boards',
  builder: (cli) =>
    cli.positional('agent', { ...agentPositional, demandOption: false }).options({
      ...{ boards: familyFlags.boards, header: familyFlags.header, ...bitsFlag, ...rulesFlag },
      repeats: integerFlag('repeats', 'How often each board is asked (default 1)', 1),
      concurrency: integerFlag('concurrency', 'Calls under way at once (default 1)', 1),
      out: textFlag('out', 'A CSV file of the answers, from which a stopped run goes on; a figure goes beside it'),
      answers: textFlag('answers', 'In place of an agent: replies that were collected elsewhere'),
      ...{ ...seedFlag, ...agentFlags, ...jsonFlag },
    }),
  async handler(flags) {
    const { grade } = await import('../../experiments/grade/grade.js');
    const { gradeLines } = await import('../../src/mastery/grading.js');
    const { withProgress } = await import('../progress.js');
    const { agent, boards, header, bits, repeats, concurrency, out, answers } = flags;
    const result = await withProgress(({ onProgress }) => {
      const options = { boards, header, bits, repeats, concurrency, out, answers, onProgress };
      if (agent === undefined) return stamped(answers, () => grade(null, { ...options, rules: flags.rules }));
      return useAgent({ ...flags, agent }, (player, rules, file) =>
        stamped(file, () => grade(player, { ...options, rules, file })),
      );
    });
    printResult(flags, result, gradeLines);
  },
});
