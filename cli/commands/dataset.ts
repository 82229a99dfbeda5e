import { loadRules } from '../../src/io/rules.js';
import { familyFlags, requiredFamily } from '../family-flags.js';
import { choiceFlag, defineCommand, integerFlag, numberFlag, rulesFlag, seedFlag, textFlag } from '../flags.js';
import { plainText } from '../print.js';

export const command = defineCommand({
  command: 'dataset',
  describe: 'Write labelled boards, each with its winning moves and a prompt',
  builder: (cli) =>
    cli.options({
      ...{ ...familyFlags, ...rulesFlag, ...seedFlag },
      count: integerFlag('count', 'Boards to draw; without it, listed boards are labelled in order', 1),
      balanced: {
        type: 'boolean',
        describe: 'Half winning and half lost, where uniform boards are nearly all winning',
      },
      split: choiceFlag('split', 'One of two parts that share no board, in any order of its heaps', ['train', 'test']),
      'test-share': numberFlag('test-share', 'The share of all boards in the test part (default 0.2)'),
      out: { ...textFlag('out', 'The file, which ends in .jsonl or .csv'), demandOption: true },
      force: { type: 'boolean', describe: 'Replace the file' },
    }),
  async handler(flags) {
    const { writeDataset } = await import('../../experiments/dataset.js');
    const { count, seed, balanced, split, testShare, out, force } = flags;
    const [family, rules] = [await requiredFamily(flags), await loadRules(flags.rules)];
    await writeDataset(family, { count, seed, rules, balanced, split, testShare, out, force });
    console.log(plainText(`Wrote ${out}`));
  },
});
