import { provenance } from '../../src/io/provenance.js';
import { defineCommand, integerFlag, jsonFlag, textFlag } from '../flags.js';
import { plainText, printJson, printTable } from '../print.js';

export const command = defineCommand({
  command: 'report <dir>',
  describe: "Write a sweep's statistics, figures and tables",
  builder: (cli) =>
    cli.positional('dir', { type: 'string', demandOption: true, describe: "A sweep's folder" }).options({
      out: textFlag('out', "Where the report goes (default: the sweep's folder)"),
      only: {
        type: 'string',
        array: true,
        requiresArg: true,
        describe: 'Report only the conditions with this text in their name; repeatable',
      },
      seed: integerFlag('seed', 'Seed of the bootstrap (default 0)', 0),
      ...jsonFlag,
    }),
  async handler({ dir, out, only, seed, json }) {
    const { reportSweep } = await import('../../experiments/sweep/report/report.js');
    const { countsText, problemLines } = await import('../../experiments/sweep/folder.js');
    const report = await reportSweep(dir, { out, only, seed });
    const { title, page, counts, summary, unlisted, outcomes, findings, notes } = report;
    if (json) {
      const leftOut = report.runs.filter((run) => run.status !== 'done');
      const named = leftOut.map(({ id, status, problem }) => ({ id, status, problem }));
      return printJson({ title, page, counts, leftOut: named, unlisted, summary, notes, producedBy: provenance() });
    }
    console.log([...findings, ...notes, ''].map(plainText).join('\n'));
    printTable(outcomes.head, outcomes.rows);
    const lines = [...problemLines(report), ...unlisted.map((id) => `${id} is left out: the sweep does not list it`)];
    console.log(['', outcomes.caption, '', countsText(report), ...lines, `Wrote ${page}`].map(plainText).join('\n'));
  },
});
