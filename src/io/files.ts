import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { grouped, InputError, messageOf } from '../support/errors.js';

const manifest = createRequire(import.meta.url).resolve('#package/package.json');

export const VERSION: string = JSON.parse(fs.readFileSync(manifest, 'utf8')).version;

/** The path of a file that ships with the package, whether this code runs from source or from `dist`. */
export function packageFile(...parts: string[]): string {
  return join(dirname(manifest), ...parts);
}

export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException | null)?.code ?? '';

/** Node 20 has no code or words for a quota, which is how a cluster's disk is usually full. */
const isQuota = (error: unknown) => Object(error).errno === -constants.errno.EDQUOT;

/** The system's words for a failure, without the path in Node's message, which may be a temporary file's. */
export function causeOf(error: unknown): string {
  if (isQuota(error)) return 'disk quota exceeded (EDQUOT)';
  const [code, words] = getSystemErrorMap().get(Object(error).errno ?? 0) ?? [];
  return words ? `${words} (${code})` : messageOf(error).replace(/\s+/g, ' ');
}

/** A full or failing disk, which is no fault of the input or of a run. */
export class DiskFault extends Error {}

export const isDiskFault = (error: unknown): boolean =>
  error instanceof DiskFault || isQuota(error) || ['ENOSPC', 'EFBIG', 'EIO'].includes(codeOf(error));

/** Bad input stays as it is. */
export const cannotWrite = (path: string, cause: unknown): Error =>
  cause instanceof InputError
    ? cause
    : new (isDiskFault(cause) ? DiskFault : Error)(`cannot write ${path}: ${causeOf(cause)}`, { cause });

/** A path that cannot be used is bad input. A full or failing disk is not. */
export function asInput<T>(lead: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new (isDiskFault(error) ? DiskFault : InputError)(`${lead}: ${causeOf(error)}`);
  }
}

const MAX_BYTES = 500_000_000;

/** A file that the user named. One that is missing, unreadable or too large is bad input. */
export function readBytes(path: string, maxBytes = MAX_BYTES): Buffer {
  return asInput(`cannot read ${path}`, () => {
    if (fs.statSync(path).size > maxBytes) throw new Error(`it is over the limit of ${grouped(maxBytes)} bytes`);
    return fs.readFileSync(path);
  });
}

export function readText(path: string, maxBytes?: number): string {
  return new TextDecoder().decode(readBytes(path, maxBytes));
}

export function readJson(path: string): unknown {
  const text = readText(path);
  return asInput(`${path} is damaged`, () => JSON.parse(text));
}

/** Makes a folder that the user named, with its parents, and shows by trying that a file can be written in it. */
export function makeFolder(path: string): void {
  asInput(`cannot make the folder ${path}`, () => makeFolders(path));
  asInput(`cannot write to the folder ${path}`, () => tryWriting(path));
}

/** The same check for one file that the user named. */
export function checkWritable(path: string): void {
  asInput(`cannot write ${path}`, () => {
    const found = fs.statSync(path, { throwIfNoEntry: false });
    if (found?.isDirectory() || /[/\\]$/.test(path)) throw new Error('it is a folder');
    if (found) fs.accessSync(path, fs.constants.W_OK);
    else makeFolders(dirname(path));
    if (!found || found.isFile()) tryWriting(dirname(path));
  });
}

/** Node's own recursive `mkdir` never returns for a path under /proc, and says "exists" of a file in the way. */
function makeFolders(path: string): void {
  const found = fs.statSync(path, { throwIfNoEntry: false });
  if (found && !found.isDirectory()) throw new Error(`${path} is a file`);
  if (found) return;
  if (dirname(path) !== path) makeFolders(dirname(path));
  try {
    fs.mkdirSync(path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

const tryWriting = (folder: string) => withScratch(folder, (scratch) => fs.writeFileSync(scratch, 'x'));

/** Gives `action` an unused name in `folder`, and removes whatever it leaves under that name. */
export function withScratch<T>(folder: string, action: (scratch: string) => T): T {
  const scratch = join(folder, `.nimgym-${crypto.randomUUID()}`);
  try {
    return action(scratch);
  } finally {
    if (fs.existsSync(scratch)) fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/**
 * A held lock. Every change to a path that it covers is a rename through `stage`, a folder that whoever takes the
 * lock over removes first. So a process that has lost the lock cannot write, however long it was paused, and where.
 */
export interface Lock {
  /** As the user named it. */
  readonly folder: string;
  readonly covers: readonly string[];
  readonly stage: string;
}

/** Those of this thread, oldest first. */
export const heldLocks = new Set<Lock>();

export class LostLockError extends Error {
  override name = 'LostLockError';
  readonly lock: Lock;
  constructor(lock: Lock) {
    super(`lost the lock on ${lock.folder}: another process took it over, or it was removed; nothing more was written`);
    this.lock = lock;
  }
}

function changing(path: string, action: (stage: string | undefined) => void): void {
  const covers = (lock: Lock) => lock.covers.some((root) => `${resolve(path)}${sep}`.startsWith(`${root}${sep}`));
  const lock = [...heldLocks].findLast(covers);
  try {
    if (lock) fs.statSync(lock.stage);
    action(lock?.stage);
  } catch (error) {
    if (lock && (codeOf(error) === 'ESTALE' || !fs.existsSync(lock.stage))) throw new LostLockError(lock);
    throw cannotWrite(path, error);
  }
}

/** Writes all of `data` or throws. A reader, or a run that is killed, sees the old file or the new one. */
export function writeStored(path: string, data: string | Uint8Array): void {
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  changing(path, (stage) => {
    makeFolders(dirname(path));
    const old = fs.statSync(path, { throwIfNoEntry: false });
    // A device or a pipe, such as /dev/stdout, must not be replaced.
    if (old && !old.isFile()) return fs.writeFileSync(path, bytes);
    const target = old ? fs.realpathSync(path) : path;
    // A link may lead out of the lock's file system, and a rename cannot.
    const staged = stage && fs.statSync(stage).dev === fs.statSync(dirname(target)).dev;
    withScratch(staged ? stage : dirname(target), (scratch) => {
      fs.writeFileSync(scratch, bytes, { flush: true });
      if (old && old.mode !== fs.statSync(scratch).mode) fs.chmodSync(scratch, old.mode);
      fs.renameSync(scratch, target);
    });
  });
}

export function writeJson(path: string, value: unknown): void {
  writeStored(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** Adds all of `text`, or none of it, to a file that `writeStored` has written. */
export function appendStored(path: string, text: string): void {
  changing(path, (stage) => {
    const file = fs.openSync(path, 'a');
    const { size } = fs.fstatSync(file);
    try {
      // Checked with the file open: a later holder writes it anew, and never sees what goes to this one.
      if (stage) fs.statSync(stage);
      fs.writeFileSync(file, Buffer.from(text));
    } catch (error) {
      if (!stage || fs.existsSync(stage)) fs.ftruncateSync(file, size);
      throw error;
    } finally {
      fs.closeSync(file);
    }
  });
}

/** Removes a file or a folder, if it is there. */
export function removeStored(path: string): void {
  changing(path, (stage) => {
    const found = fs.lstatSync(path, { throwIfNoEntry: false });
    if (stage && found?.dev === fs.statSync(stage).dev) withScratch(stage, (scratch) => fs.renameSync(path, scratch));
    else fs.rmSync(path, { recursive: true, force: true });
  });
}
