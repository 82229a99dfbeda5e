import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { grouped, InputError, messageOf } from '../support/errors.js';

const manifest = createRequire(import.meta.url).resolve('#package/package.json');

export const VERSION: string = JSON.parse(readFileSync(manifest, 'utf8')).version;

/** The path of a file that ships with the package, whether this code runs from source or from `dist`. */
export function packageFile(...parts: string[]): string {
  return join(dirname(manifest), ...parts);
}

const MAX_BYTES = 500_000_000;

/** A file that the user named. One that is missing, unreadable or too large is bad input. */
export function readBytes(path: string, maxBytes = MAX_BYTES): Buffer {
  return asInput(`cannot read ${path}`, () => {
    if (statSync(path).size > maxBytes) throw new Error(`it is over the limit of ${grouped(maxBytes)} bytes`);
    return readFileSync(path);
  });
}

export function readText(path: string, maxBytes?: number): string {
  return new TextDecoder().decode(readBytes(path, maxBytes));
}

export function readJson(path: string): unknown {
  const text = readText(path);
  return asInput(`${path} is damaged`, () => JSON.parse(text));
}

/** Makes a folder that the user named, with its parents. */
export function makeFolder(path: string): void {
  asInput(`cannot make the folder ${path}`, () => mkdirSync(path, { recursive: true }));
}

/** Writes atomically: a reader, or a run that is killed, sees the old file or the new one. */
export function writeStored(path: string, data: string | Uint8Array): void {
  makeFolder(dirname(path));
  writeFileAtomic.sync(path, typeof data === 'string' ? data : Buffer.from(data.buffer, data.byteOffset, data.length));
}

export function writeJson(path: string, value: unknown): void {
  writeStored(path, `${JSON.stringify(value, null, 2)}\n`);
}

function asInput<T>(lead: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new InputError(`${lead}: ${messageOf(error).replace(/\s+/g, ' ')}`);
  }
}
