import * as fs from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { appendStored, removeStored, writeStored } from '../../../src/io/files.js';
import { withLock } from '../../../src/io/lock.js';
import { ROOT, scratch } from '../../helpers.js';

const tryLock = (folder) => withLock(folder, { wait: false }, () => 'taken').catch((error) => error.message);
const age = (path, seconds) => fs.utimesSync(path, new Date(), new Date(Date.now() - 1000 * seconds));

/** A lock as a process on another machine leaves it. Its process id means nothing here. */
function remoteLock(folder, seconds) {
  const stage = join(folder, '.lock/0123+4194999+another+node7');
  fs.mkdirSync(stage, { recursive: true });
  age(stage, seconds);
  return stage;
}

const node = (body, ...args) => {
  const script = `import * as fs from 'node:fs'; import { writeStored } from './dist/src/io/files.js';
    import { withLock } from './dist/src/io/lock.js'; const [, folder] = process.argv; ${body}`;
  return execa(process.execPath, ['--input-type=module', '-e', script, ...args], { cwd: ROOT, reject: false });
};

test('a held folder is refused by its holder, and is free and empty afterwards, even after an error', async () => {
  const folder = scratch();
  const held = withLock(folder, {}, async () => {
    throw new Error(await tryLock(folder));
  });
  await expect(held).rejects.toThrow(`another process is working in ${folder} (process ${process.pid} on `);
  expect([await tryLock(folder), fs.readdirSync(folder)]).toEqual(['taken', []]);
});

test('a paused holder keeps its lock, and a killed one loses it at once', async () => {
  const folder = scratch();
  const holder = node(
    `await withLock(folder, {}, () => { console.log('held'); fs.readSync(0, Buffer.alloc(1)); })`,
    folder,
  );
  await new Promise((resolve) => holder.stdout.once('data', resolve));
  holder.kill('SIGSTOP');
  try {
    age(join(folder, '.lock', fs.readdirSync(join(folder, '.lock'))[0]), 60);
    expect(await tryLock(folder)).toContain(`process ${holder.pid}`);
  } finally {
    holder.kill('SIGKILL');
  }
  await holder;
  expect(await tryLock(folder)).toBe('taken');
});

test("another machine's lock outlasts NFS's cache of 60 s, and is waited for until it lapses", async () => {
  const folder = scratch();
  remoteLock(folder, 100);
  expect(await tryLock(folder)).toMatch(/process 4194999 on node7/);
  remoteLock(folder, 119.7);
  expect(await withLock(folder, {}, () => 'taken')).toBe('taken');
});

test('an empty lock, as a holder that is killed while it unlocks leaves, is taken', async () => {
  const folder = scratch();
  fs.mkdirSync(join(folder, '.lock'));
  expect(await tryLock(folder)).toBe('taken');
});

test("a holder whose lock was taken over changes nothing, and leaves the new holder's lock alone", async () => {
  const home = scratch();
  const [folder, beside] = [join(home, 'run'), join(home, 'result')];
  const file = join(folder, 'file');
  await withLock(folder, { also: [beside] }, async ({ stage }) => {
    writeStored(file, 'first');
    age(stage, 121);
    await node(
      `await withLock(folder, {}, () => { writeStored(folder + '/file', 'second'); process.kill(process.pid, 9); })`,
      folder,
    );
    for (const change of [writeStored, appendStored, removeStored]) {
      for (const path of [file, beside]) expect(() => change(path, 'late')).toThrow(`lost the lock on ${folder}`);
    }
  });
  expect([fs.readFileSync(file, 'utf8'), fs.existsSync(beside)]).toEqual(['second', false]);
  expect(fs.readdirSync(join(folder, '.lock'))).toHaveLength(1);
});

test('processes that race for a lapsed lock, and then for each other’s, lose no update', async () => {
  const folder = scratch();
  remoteLock(folder, 500);
  fs.writeFileSync(join(folder, 'count'), '0');
  const count = `for (let done = 0; done < 25; ) await withLock(folder, { wait: false }, () => {
    writeStored(folder + '/count', String(Number(fs.readFileSync(folder + '/count')) + 1)); done++;
  }).catch((error) => { if (!/another process/.test(error.message)) throw error; return new Promise((go) => setTimeout(go, 1)); })`;
  const ends = await Promise.all([1, 2, 3].map(() => node(count, folder)));
  expect(ends.map(({ stderr }) => stderr)).toEqual(['', '', '']);
  expect(fs.readFileSync(join(folder, 'count'), 'utf8')).toBe('75');
});
