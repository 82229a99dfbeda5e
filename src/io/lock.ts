// One writer for each folder. The lock is the folder `.lock`, with one folder in it that is named for its holder.
import { createHash, randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../support/errors.js';
import type { OnProgress } from '../support/progress.js';
import { asInput, codeOf, heldLocks, type Lock, LostLockError, makeFolder, withScratch } from './files.js';

const RENEW_MS = 5000;
/** Twice the 60 s for which NFS may show an old time. */
export const LAPSE_MS = 120_000;
/** How long a holder that is known to be alive is given to finish. */
const WAIT_MS = 3000;

export class BusyError extends InputError {}

export interface LockOptions {
  /** What the holder is said to be doing there, to a process that is refused. Default `working`. */
  readonly doing?: string;
  /** Paths outside the folder that only the holder writes. */
  readonly also?: readonly string[];
  /** False refuses at once where the holder may be alive. */
  readonly wait?: boolean;
  /** Told while it waits for the lock of another machine to lapse. */
  readonly onProgress?: OnProgress;
}

/** What a worker thread shares with its pool: a lock that the pool holds for it, and word of those it takes itself. */
export const thread: { lent?: Lock; onLock?(lock: Lock): void } = {};

/**
 * Runs `action` as the only writer of `folder`, or throws a `BusyError`. If the lock is lost, `lost` aborts, and
 * `writeStored`, `appendStored` and `removeStored` throw a `LostLockError` for every path in the folder.
 */
export async function withLock<T>(
  folder: string,
  options: LockOptions,
  action: (lock: Lock, lost: AbortSignal) => T | Promise<T>,
): Promise<T> {
  const lost = new AbortController();
  if (thread.lent?.covers[0] === resolve(folder)) return action(thread.lent, lost.signal);
  const lock = await acquire(folder, options);
  const renewal = setInterval(() => {
    try {
      // Unlike `utimes`, this sets the folder's time by the file server's clock.
      withScratch(lock.stage, (scratch) => fs.writeFileSync(scratch, ''));
    } catch (error) {
      if (isGone(error)) lost.abort(new LostLockError(lock));
    }
  }, RENEW_MS).unref();
  heldLocks.add(lock);
  if (heldLocks.size === 1) process.on('exit', unlockAll);
  try {
    return await action(lock, lost.signal);
  } finally {
    clearInterval(renewal);
    heldLocks.delete(lock);
    if (heldLocks.size === 0) process.off('exit', unlockAll);
    unlock(lock);
  }
}

const unlockAll = () => heldLocks.forEach(unlock);

/** Gives up this holder's lock, and never a later holder's. One that cannot be removed lapses. */
export function unlock({ stage }: Pick<Lock, 'stage'>): void {
  orElse(undefined, () => {
    fs.rmSync(stage, { recursive: true, force: true });
    fs.rmdirSync(dirname(stage));
  });
}

async function acquire(folder: string, { doing = 'working', also = [], wait = true, onProgress }: LockOptions) {
  makeFolder(folder);
  const name = [randomBytes(6).toString('hex'), process.pid, machine(), encodeURIComponent(hostname())].join('+');
  const covers = [folder, ...also].map((path) => resolve(path));
  const lock: Lock = { folder, covers, stage: resolve(folder, '.lock', name) };
  thread.onLock?.(lock);
  const started = performance.now();
  let first: Holder | undefined;
  for (;;) {
    const holder = asInput(`cannot lock the folder ${folder}`, () => take(lock.stage, name));
    if (!holder) return lock;
    first ??= holder;
    const isAlive = holder.isHere || holder.renewed !== first.renewed;
    if (!wait || performance.now() - started > (isAlive ? WAIT_MS : LAPSE_MS + WAIT_MS)) {
      throw new BusyError(`another process is ${doing} in ${folder}${holder.who}`);
    }
    const task = `waiting for the lock on ${folder}${holder.who} to lapse`;
    if (!isAlive) onProgress?.({ task, done: Math.floor(holder.age / 1000), total: LAPSE_MS / 1000 });
    await sleep(holder.isHere ? 100 : 500);
  }
}

interface Holder {
  readonly who: string;
  readonly isHere: boolean;
  readonly renewed: number;
  readonly age: number;
}

const UNSEEN: Holder = { who: '', isHere: false, renewed: 0, age: 0 };

/** One try. It gives the holder that stands in the way, or null once the lock is taken. */
function take(stage: string, name: string): Holder | null {
  const place = dirname(stage);
  return withScratch(dirname(place), (offer) => {
    fs.mkdirSync(join(offer, name), { recursive: true });
    try {
      // Both times are the file server's, so the machines' clocks need not agree.
      const holder = fs.existsSync(place) ? evict(place, fs.statSync(offer).mtimeMs) : null;
      // The server refuses this while `.lock` holds anything, whatever a client has cached.
      if (!holder) fs.renameSync(offer, place);
      return holder;
    } catch (error) {
      if (isGone(error) || ['ENOTEMPTY', 'EEXIST'].includes(codeOf(error))) return UNSEEN;
      throw error;
    }
  });
}

/** Removes the lock if it is empty or its holder is dead or long silent, and otherwise says who that is. */
function evict(place: string, now: number): Holder | null {
  const [name = ''] = fs.readdirSync(place).filter((entry) => entry.split('+').length === 4);
  const [, pid, where, host] = name.split('+');
  const renewed = fs.statSync(join(place, name)).mtimeMs;
  const [isHere, age] = [where === machine(), Math.max(0, now - renewed)];
  if (name && age < LAPSE_MS && (!isHere || isRunning(Number(pid)))) {
    return { who: ` (process ${pid} on ${host})`, isHere, renewed, age };
  }
  // By its holder's name, so that a process which decided this long ago cannot evict a newer holder.
  if (name) fs.rmSync(join(place, name), { recursive: true, force: true });
  fs.rmdirSync(place);
  return null;
}

const isGone = (error: unknown) => ['ENOENT', 'ESTALE'].includes(codeOf(error));

/** The same for two processes only if each can look up the other by its id, which those of two containers cannot. */
function machine(): string {
  const boot = orElse('', () => fs.readFileSync('/proc/sys/kernel/random/boot_id', 'utf8'));
  const ids = orElse('', () => fs.readlinkSync('/proc/self/ns/pid'));
  return createHash('sha256').update(`${hostname()} ${boot} ${ids}`).digest('hex').slice(0, 12);
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
  // A killed process keeps its id, as a zombie, until its parent has noticed.
  return !/\) Z /.test(orElse('', () => fs.readFileSync(`/proc/${pid}/stat`, 'utf8')));
}

function orElse<T>(fallback: T, action: () => T): T {
  try {
    return action();
  } catch {
    return fallback;
  }
}
