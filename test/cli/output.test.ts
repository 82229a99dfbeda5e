// No command exits 0 after losing what it was to write.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { expectRefusal, MAIN, nimgym, ROOT, scratch } from '../helpers.js';

const SWEEP = join(ROOT, 'test/fixtures/sweep');
const WRITERS = {
  export: ['export', 'replay', '--bits', '6'],
  train: ['train', '--method', 'supervised', '--bits', '2', '--steps', '1'],
  compare: ['compare', 'replay', '--heaps', '2', '--bits', '2', '--curve-heaps', '0'],
  reproduce: ['reproduce', 'trace'],
  sweep: ['sweep', join(SWEEP, 'sweep.yaml'), '--workers', '1'],
  report: ['report', SWEEP],
};

/** Runs a shell's line in which `"$@"` is the command. */
const inShell = (line, args, cwd) =>
  execa('bash', ['-o', 'pipefail', '-c', line, 'bash', process.execPath, MAIN, ...args], { cwd, reject: false });

test.each(Object.keys(WRITERS))('%s fails, and names the file, if that would be cut', async (name) => {
  const cwd = scratch();
  const { exitCode, stderr } = await inShell('ulimit -f 1; "$@" --out made', WRITERS[name], cwd);
  expect(stderr).toMatch(/^nimgym: cannot write made[\w/.-]*: file too large \(EFBIG\)$/m);
  expect(exitCode).toBe(1);
  const named = fs.statSync(join(cwd, /cannot write (\S+):/.exec(stderr)[1]), { throwIfNoEntry: false });
  expect(named?.size).not.toBe(1024);
  // A whole table may happen to be as long as the limit, but it ends its last line.
  const isCut = (path) => fs.statSync(path).size === 1024 && !fs.readFileSync(path, 'latin1').endsWith('\n');
  const files = fs.readdirSync(cwd, { recursive: true });
  expect(files.filter((file) => /\.nimgym-|\.lock/.test(file) || isCut(join(cwd, file)))).toEqual([]);
});

test('a data set that would be cut fails by its name, and leaves nothing', async () => {
  const cwd = scratch();
  const args = ['dataset', '--heaps', '3', '--bits', '3', '--count', '200'];
  const { exitCode, stderr } = await inShell('ulimit -f 1; "$@" --out made.csv', args, cwd);
  expect([exitCode, stderr]).toEqual([1, 'nimgym: cannot write made.csv: file too large (EFBIG)']);
  expect(fs.readdirSync(cwd)).toEqual([]);
});

test('the older file stays whole', async () => {
  const cwd = scratch();
  fs.writeFileSync(join(cwd, 'big.json'), 'older');
  const { exitCode } = await inShell('ulimit -f 4; "$@" --out big.json --force', WRITERS.export, cwd);
  expect([exitCode, fs.readFileSync(join(cwd, 'big.json'), 'utf8')]).toEqual([1, 'older']);
});

test.each(Object.keys(WRITERS))('%s refuses an --out that cannot be written, by its name', async (name) => {
  const cwd = scratch();
  fs.writeFileSync(join(cwd, 'file'), '');
  await expectRefusal(
    [...WRITERS[name], '--out', 'file/made'],
    /^nimgym: cannot (make the folder|write) file\/made: not a dir/,
    { cwd },
  );
});

test.runIf(process.platform === 'linux').each([
  ['ulimit -f 4; "$@" > cut.json', WRITERS.export, 'file too large'],
  ['"$@" > /dev/full', ['trace', 'replay', '--game', '3,4,6'], 'no space left'],
  ['"$@" > /dev/full', ['serve', 'replay'], 'no space left'],
  ['"$@" > /dev/full', ['--help'], 'no space left'],
])('%s fails for %j', async (line, args, cause) => {
  const { exitCode, stderr } = await inShell(`${line} < /dev/null`, args, scratch());
  expect(stderr).toMatch(new RegExp(`^nimgym: cannot write to standard output: ${cause}[^\\n]*$`));
  expect(exitCode).toBe(1);
});

test('compare writes its files though nobody reads its output', async () => {
  const cwd = scratch();
  const { exitCode } = await inShell('"$@" --out made 2>&1 | true', WRITERS.compare, cwd);
  expect([exitCode, fs.existsSync(join(cwd, 'made/report.html'))]).toEqual([0, true]);
});

test('serve ends quietly when nobody reads its output', async () => {
  const { stderr } = await inShell(`yes '{"history": [[1]]}' | "$@" | true`, ['serve', 'replay']);
  expect(stderr).toBe('');
});

test('a paused run whose lock has lapsed writes nothing more, and says why', async () => {
  const out = scratch();
  const args = ['train', '--method', 'supervised', '--bits', '4', '--units', '2', '--batch', '2', '--out', out];
  const first = nimgym(args);
  onTestFinished(() => first.kill('SIGKILL'));
  await expect.poll(() => fs.existsSync(join(out, 'metrics.jsonl')), { timeout: 300_000, interval: 10 }).toBe(true);
  first.kill('SIGSTOP');
  // As if it had slept for an hour.
  const [lock, then] = [join(out, '.lock'), new Date(Date.now() - 3_600_000)];
  for (const name of [...fs.readdirSync(lock), '']) fs.utimesSync(join(lock, name), then, then);
  expect((await nimgym([...args, '--steps', '1', '--force'])).exitCode).toBe(0);
  const contents = () => fs.readdirSync(out).map((name) => [name, fs.readFileSync(join(out, name), 'latin1')]);
  const written = contents();
  first.kill('SIGCONT');
  const { exitCode, stderr } = await first;
  expect(stderr).toContain(`nimgym: lost the lock on ${out}`);
  expect([exitCode, contents()]).toEqual([1, written]);
});
