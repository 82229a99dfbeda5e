import { join } from 'node:path';
import { REPRODUCTIONS, SCALES } from '../../experiments/reproduce/names.js';
import { InputError } from '../../src/support/errors.js';
import { choiceFlag, defineCommand, forceFlag, jsonFlag, textFlag } from '../flags.js';
import { plainText, printJson, printTable } from '../print.js';

export const command = defineCommand({
  command: 'reproduce [names..]',
  describe: "Measure the paper's figures and tables; the same command again resumes it",
  builder: (cli) =>
    cli
      .positional('names', {
        type: 'string',
        array: true,
        describe: `${Object.keys(REPRODUCTIONS).join(', ')} (default all)`,
      })
      .options({
        list: { type: 'boolean', describe: 'List the names and run nothing' },
        scale: choiceFlag('scale', 'quick takes minutes (the default), paper takes hours', SCALES),
        out: textFlag('out', 'The folder for the results'),
        check: { type: 'boolean', describe: 'Exit 1 if a result is outside its tolerance' },
        'so-far': {
          type: 'boolean',
          describe: 'For restoration and seeds: train nothing, and report the epochs that have been run',
        },
        agent: { type: 'string', requiresArg: true, describe: 'For barrier: one more agent to score; repeatable' },
        ...forceFlag,
        ...jsonFlag,
      }),
  async handler({ names, scale, out, force, soFar, ...flags }) {
    if (flags.list) {
      const listed = Object.entries(REPRODUCTIONS);
      return flags.json
        ? printJson(listed.map(([name, about]) => ({ name, about })))
        : printTable(['name', 'gives'], listed);
    }
    if (out === undefined) throw new InputError('give --out DIR, or --list to see the names');
    const { reproduce } = await import('../../experiments/reproduce/index.js');
    const { checksTable, pageFile } = await import('../../experiments/reproduce/findings.js');
    const { withProgress } = await import('../progress.js');
    const agents = [flags.agent ?? []].flat();
    const results = await withProgress(({ onProgress }) =>
      reproduce({ names, scale, out, force, soFar, agents, onProgress }),
    );
    if (flags.json) printJson({ results });
    for (const { name, title, checks } of flags.json ? [] : results) {
      const { head, rows } = checksTable(checks);
      console.log(`${name}: ${title}`);
      printTable(
        head,
        rows.map((row) => row.map(String)),
      );
      console.log(`${plainText(pageFile(join(out, name)))}\n`);
    }
    const failed = results.flatMap(({ name, checks }) =>
      checks.filter((check) => !check.passed).map(({ what }) => `${name}: ${what}`),
    );
    if (flags.check && failed.length > 0) throw new Error(`outside the tolerance: ${failed.join('; ')}`);
  },
});
