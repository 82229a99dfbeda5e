import type { Sweep } from '../../experiments/sweep/folder.js';
import { provenance } from '../../src/io/provenance.js';
import { counted, InputError } from '../../src/support/errors.js';
import { defineCommand, integerFlag, jsonFlag, textFlag } from '../flags.js';
import { plainText, printJson, printTable } from '../print.js';

const slurmFlags = {
  partition: textFlag('partition', 'With --slurm: the partition'),
  time: textFlag('time', 'With --slurm: the time limit of each run'),
  mem: textFlag('mem', 'With --slurm: the memory of each run'),
  account: textFlag('account', 'With --slurm: the account'),
  qos: textFlag('qos', 'With --slurm: the quality of service'),
};

export const command = defineCommand({
  command: 'sweep <file>',
  describe: 'Train and score the runs of a sweep file; the same command again does what is missing',
  builder: (cli) =>
    cli.positional('file', { type: 'string', demandOption: true, describe: 'A YAML sweep file' }).options({
      out: textFlag('out', "The sweep's folder; only --dry-run does without it"),
      workers: integerFlag('workers', 'Runs at a time (default: one for each core; with --slurm, no limit)', 1),
      'dry-run': { type: 'boolean', describe: 'Check the file and list its runs' },
      force: { type: 'boolean', describe: 'Replace runs that are damaged or have other settings' },
      slurm: { type: 'boolean', describe: 'Submit the missing runs as a Slurm job array' },
      ...slurmFlags,
      sbatch: {
        type: 'string',
        array: true,
        requiresArg: true,
        describe: 'With --slurm: any other long option of sbatch, such as constraint=avx2; repeatable',
      },
      ...jsonFlag,
    }),
  async handler(flags) {
    const { file, out, workers, force, json } = flags;
    const named = Object.entries(flags).filter(([name, value]) => name in slurmFlags && value !== undefined);
    const sbatch = [...named.map(([name, value]) => `${name}=${value}`), ...(flags.sbatch ?? [])];
    if (sbatch.length > 0 && !flags.slurm) throw new InputError(`--${named[0]?.[0] ?? 'sbatch'} needs --slurm`);
    const { planSweep, runSweep } = await import('../../experiments/sweep/sweep.js');
    const { countsText, problemLines } = await import('../../experiments/sweep/folder.js');
    function say(sweep: Sweep, ...more: (string | false)[]): void {
      const lines = [countsText(sweep), ...problemLines(sweep), ...more.filter((line) => line !== false)];
      if (json) printJson(summary(sweep));
      else console.log(lines.map(plainText).join('\n'));
    }

    if (flags.dryRun) {
      const sweep = planSweep(file, { out, force });
      if (json) return printJson(summary(sweep));
      const rows = sweep.runs.map((run) => [run.id, run.condition, String(run.seed), run.status]);
      printTable(['run', 'condition', 'seed', 'status'], rows);
      return console.log(`\n${countsText(sweep)}`);
    }
    if (out === undefined) throw new InputError("name the sweep's folder with --out");
    if (flags.slurm) {
      const { submitSweep } = await import('../../experiments/sweep/slurm.js');
      const submission = await submitSweep(file, { out, force, workers, sbatch });
      const { jobs, queued, deferred, estimates } = submission;
      const hasOwnLogs = sbatch.some((option) => /^(--)?out(p|pu|put)?=/.test(option));
      const nothing = estimates.length + deferred.length > 0 ? 'Nothing was submitted' : 'Nothing to submit';
      say(
        submission,
        queued.length > 0 && `Already in the queue: ${counted(queued.length, 'run')}`,
        ...jobs.map(
          ({ job, cluster, runs }) =>
            `Submitted job ${job}${cluster ? ` to ${cluster}` : ''}: ${counted(runs.length, 'run')}`,
        ),
        ...estimates,
        jobs.length === 0 ? nothing : !hasOwnLogs && `Logs are in ${out}/slurm`,
      );
      if (deferred.length === 0) return;
      throw new Error(
        `${counted(deferred.length, 'run')} did not fit under the site's limit on submitted jobs; ` +
          'give the same command again once some tasks have ended, or add --sbatch wait',
      );
    }
    const { withProgress } = await import('../progress.js');
    const sweep = await withProgress(({ onProgress }) => runSweep(file, { out, workers, force, onProgress }));
    const { counts, runs } = sweep;
    if (counts.done < runs.length) process.exitCode = 1;
    say(
      sweep,
      counts.damaged > 0 && '--force does the damaged runs again',
      counts.unfinished > 0 && 'Another process is working on the unfinished runs',
    );
  },
});

/** All but each run's scores. */
function summary(sweep: Sweep) {
  const runs = sweep.runs.map(({ id, condition, seed, status, problem, config }) => {
    return { id, condition, seed, status, problem, config };
  });
  return { ...sweep, runs, producedBy: provenance() };
}
