import * as fs from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { causeOf, checkWritable, isDiskFault, makeFolder, writeStored } from '../../../src/io/files.js';
import { ROOT, scratch } from '../../helpers.js';

test('a write keeps the mode of the older file and a link to it, and leaves nothing else behind', () => {
  const folder = scratch();
  const [file, link] = [join(folder, 'file'), join(folder, 'link')];
  fs.writeFileSync(file, 'old', { mode: 0o600 });
  fs.symlinkSync(file, link);
  writeStored(link, new Uint8Array([0, 110, 101, 119]).subarray(1));
  expect([fs.readFileSync(file, 'utf8'), fs.statSync(file).mode & 0o777]).toEqual(['new', 0o600]);
  expect(fs.readdirSync(folder)).toEqual(['file', 'link']);
  expect(fs.lstatSync(link).isSymbolicLink()).toBe(true);
});

test('a write to a pipe goes into it, and does not replace it', async () => {
  const pipe = join(scratch(), 'pipe');
  await execa('mkfifo', [pipe]);
  const reader = execa('cat', [pipe]);
  writeStored(pipe, 'through');
  expect([(await reader).stdout, fs.statSync(pipe).isFIFO()]).toEqual(['through', true]);
});

test('a line that does not fit in a log is an error, and no part of it stays', async () => {
  const log = join(scratch(), 'log');
  fs.writeFileSync(log, 'first\n');
  const script = `(await import('./dist/src/io/files.js')).appendStored(process.argv[1], 'x'.repeat(5000))`;
  const words = ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, '--input-type=module', '-e', script, log];
  const { stderr } = await execa('sh', words, { cwd: ROOT, reject: false });
  expect(stderr).toContain(`cannot write ${log}: file too large`);
  expect(fs.readFileSync(log, 'utf8')).toBe('first\n');
});

test('a folder without permission is bad input, under the name that the user gave', () => {
  const folder = scratch();
  fs.chmodSync(folder, 0o555);
  const refusal = (lead) => ({ name: 'InputError', message: `${lead}: permission denied (EACCES)` });
  // Root may write anywhere.
  const user = process.geteuid();
  process.seteuid(user || 65534);
  try {
    for (const [check, path, lead] of [
      [makeFolder, folder, 'cannot write to the folder'],
      [makeFolder, join(folder, 'a/b'), 'cannot make the folder'],
      [checkWritable, join(folder, 'a.json'), 'cannot write'],
    ]) {
      expect(() => check(path)).toThrow(expect.objectContaining(refusal(`${lead} ${path}`)));
    }
  } finally {
    process.seteuid(user);
  }
});

test('a full quota is a fault of the disk, with a name, though Node has none for it', () => {
  const error = Object.assign(new Error('Unknown system error, write'), { errno: -constants.errno.EDQUOT });
  expect([causeOf(error), isDiskFault(error)]).toEqual(['disk quota exceeded (EDQUOT)', true]);
});

test('no source outside src/io changes a file by itself', () => {
  const writer = /\b(write|append)File(Sync)?\b|createWriteStream|\b(rm|rename|unlink|copyFile|cp|mkdir)Sync\b/;
  const files = ['src', 'envs', 'agents', 'experiments', 'cli']
    .flatMap((area) => fs.readdirSync(join(ROOT, area), { recursive: true }).map((name) => join(area, name)))
    .filter((file) => file.endsWith('.ts') && !file.startsWith('src/io/'));
  // That one writes standard output.
  expect(files.filter((file) => writer.test(fs.readFileSync(join(ROOT, file), 'utf8')))).toEqual(['cli/print.ts']);
});
