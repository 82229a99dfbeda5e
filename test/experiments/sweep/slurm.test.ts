import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { arrayLimit, batchScript, submitSweep } from '../../../experiments/sweep/slurm.js';
import { planSweep, runSweep } from '../../../experiments/sweep/sweep.js';
import { expectRefusal, nimgym, nimgymJson, scratch } from '../../helpers.js';
import { GATE, outputs, SWEEP, sweepFile, until } from './helpers.js';

test('any words reach the program of a batch script unchanged', async () => {
  const marks = fc.constantFrom(...'\'"`$\\;&|<>*?(){}!#~% \né', '$(echo x)', '\n#SBATCH --hold\n');
  const words = fc.sample(fc.string({ unit: marks }), 200);
  const { stdout } = await execa('sh', ['-c', batchScript(['printf', '%s\\0', ...words])], {
    stripFinalNewline: false,
  });
  expect(stdout.split('\0').slice(0, -1)).toEqual(words);
});

test('the array limit is the lower of the two that a cluster may set', () => {
  expect(arrayLimit('MaxArraySize            = 1001\nSchedulerParameters     = (null)')).toBe(1001);
  expect(arrayLimit('MaxArraySize            = 1001\nSchedulerParameters     = defer,max_array_tasks=50')).toBe(50);
  expect(() => arrayLimit('MaxArraySize            = 0')).toThrow(/turned off/);
});

test.each(['--array=1-3', 'arr=1', 'wrap=true', 'quiet', 'help', '-p short', 'gres gpu:1', 'other.sh'])(
  'refuses the option %s',
  async (option) => {
    await expect(submitSweep(SWEEP, { out: scratch(), sbatch: [option] })).rejects.toThrow(/the sbatch option/);
  },
);

test('without Slurm it says so and writes nothing', async () => {
  const folder = scratch();
  const args = ['sweep', sweepFile(folder, SWEEP), '--out', join(folder, 'out'), '--slurm'];
  await expectRefusal(args, /needs Slurm/, { env: { PATH: folder } });
  expect(existsSync(join(folder, 'out'))).toBe(false);
});

// Only the cluster that .ci/slurm.sh starts will do: the tests must never submit to a real one.
const hasCluster = basename(dirname(process.env.SLURM_CONF ?? '')).startsWith('nimgym-slurm.');

test.runIf(process.env.NIMGYM_ALL_TESTS)('CI has a cluster', () => expect(hasCluster).toBe(true));

describe.runIf(hasCluster)('on a real cluster', () => {
  const slurm = async (command, ...args) => (await execa(command, args)).stdout;
  const drained = () => until(async () => (await slurm('squeue', '--noheader', '--clusters=all')) === '');

  function setUp(spec) {
    const folder = join(scratch(), `it's 100%j $(touch planted) "a;b"`);
    mkdirSync(folder);
    writeFileSync(join(folder, 'gate.mjs'), GATE);
    onTestFinished(() =>
      Promise.all(['nimgym', 'second'].map((name) => execa('scancel', ['--me', '-M', name]))).then(drained),
    );
    const file = sweepFile(folder, { ...spec, settings: { ...spec.settings, loss: './gate.mjs' } });
    const out = join(folder, 'out');
    const submit = (...flags) => nimgymJson(['sweep', file, '--out', out, '--slurm', ...flags], { cwd: folder });
    return { folder, file, out, submit };
  }

  test('arrays within the limit, with a task requeued and one sent twice, give what one machine gives', async () => {
    const { folder, file, out, submit } = setUp({ ...SWEEP, groups: SWEEP.groups.toReversed() });
    await runSweep(file, { out: join(folder, 'local'), workers: 1 });
    rmSync(join(folder, 'steps'));

    const comment = '$(touch planted); "x"';
    const options = ['--partition', 'other', '--time', '9', '--workers', '2', '--sbatch', `comment=${comment}`];
    const { jobs } = await submit(...options, '--sbatch=--hold');
    expect(jobs.map(({ runs }) => runs.length)).toEqual([3, 1]);
    const shown = await slurm('scontrol', 'show', 'job', jobs[0].job);
    for (const text of ['Partition=other', 'TimeLimit=00:09:00', 'ArrayTaskId=0-2%2', `Comment=${comment}`]) {
      expect(shown).toContain(text);
    }
    expect(await submit()).toMatchObject({ jobs: [], queued: jobs.flatMap(({ runs }) => runs) });

    // The second array's one task is stopped after a checkpoint, and requeued.
    writeFileSync(join(folder, 'hold'), '');
    await slurm('scontrol', 'release', jobs[1].job);
    await until(() => existsSync(join(folder, 'waiting')));
    const script = /^\s*Command=(.*)$/m.exec(await slurm('scontrol', 'show', 'job', jobs[1].job))[1];
    await slurm('scontrol', 'requeuehold', jobs[1].job);
    await until(async () => (await slurm('squeue', '--noheader', '--states=RUNNING,COMPLETING')) === '');
    rmSync(join(folder, 'hold'));
    await slurm('sbatch', '--array=0', '--output=/dev/null', script);
    for (const { job } of jobs.toReversed()) await slurm('scontrol', 'release', job);
    await drained();

    expect(outputs(out)).toEqual(outputs(join(folder, 'local')));
    expect(planSweep(file, { out }).runs.map(({ result }) => result.costs.attempts)).toEqual([1, 1, 1, 2]);
    const starts = readFileSync(join(folder, 'steps'), 'utf8').trim().split('\n');
    expect(starts.filter((step) => step >= 250)).toHaveLength(1);
    const log = readFileSync(join(out, 'slurm', `${jobs[1].job}_0.log`), 'utf8');
    expect(log.match(/taught-seed-1: started/g)).toHaveLength(2);
    expect(readdirSync(folder)).not.toContain('planted');

    rmSync(join(out, 'results/taught-seed-1.json'));
    expect((await submit('--sbatch', 'hold')).jobs.map(({ runs }) => runs)).toEqual([['taught-seed-1']]);
  });

  test('under a limit on submitted jobs it submits what fits, says so, and later the rest', async () => {
    const { file, out } = setUp(SWEEP);
    const limit = async (jobs) => {
      await slurm('sacctmgr', '--immediate', 'modify', 'user', 'root', 'set', `MaxSubmitJobs=${jobs}`);
      const shown = `MaxSubmitJobs=${jobs < 0 ? '' : jobs}[( ]`;
      await until(async () =>
        (await slurm('scontrol', 'show', 'assoc_mgr', 'flags=assoc')).split('UserName=root')[1].match(shown),
      );
    };
    onTestFinished(() => limit(-1));
    await limit(2);
    const { exitCode, stdout, stderr } = await nimgym(['sweep', file, '--out', out, '--slurm', '--sbatch', 'hold']);
    expect(stdout.match(/Submitted job \d+: 1 run/g)).toHaveLength(2);
    expect([exitCode, stderr]).toEqual([
      1,
      expect.stringMatching(/^nimgym: 2 runs did not fit under the site's limit/),
    ]);
    await limit(4);
    const { jobs, queued, deferred } = await submitSweep(file, { out, sbatch: ['hold'] });
    expect([queued, jobs[0].runs, deferred]).toEqual([
      ['taught-seed-0', 'played-seed-0'],
      ['taught-seed-1', 'played-seed-1'],
      [],
    ]);
  });

  test("test-only gives sbatch's estimates, and submits and keeps nothing", async () => {
    const { file, out } = setUp(SWEEP);
    const { jobs, estimates } = await submitSweep(file, { out, sbatch: ['test-only'] });
    expect([jobs, estimates]).toEqual([[], Array(2).fill(expect.stringMatching(/Job \d+ to start at/))]);
    expect([await slurm('squeue', '--noheader'), readdirSync(out, { recursive: true })]).toEqual(['', ['slurm']]);
  });

  test("another cluster's array limit holds, and its queue is seen by any later command", async () => {
    const { file, out } = setUp(SWEEP);
    const { jobs } = await submitSweep(file, { out, sbatch: ['clusters=second'] });
    expect(jobs.map(({ cluster, runs }) => [cluster, runs.length])).toEqual(Array(2).fill(['second', 2]));
    for (const sbatch of [['clusters=second'], ['clusters=all'], []]) {
      expect(await submitSweep(file, { out, sbatch })).toMatchObject({
        jobs: [],
        queued: jobs.flatMap(({ runs }) => runs),
      });
    }
  });

  test("sbatch's refusal is passed on in one line", async () => {
    const { file, out } = setUp(SWEEP);
    await expectRefusal(['sweep', file, '--out', out, '--slurm', '--partition', 'none'], /invalid partition/);
    expect(readdirSync(join(out, 'slurm'))).toEqual([]);
  });
});
