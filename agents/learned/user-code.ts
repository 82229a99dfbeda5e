import { createHash } from 'node:crypto';
import { readBytes } from '../../src/io/files.js';

export const isModulePath = (text: string): boolean => /\.[cm]?js$/i.test(text);

/** Stands for a user's module in a config, so that a run is the same wherever the file lies, and not once it is edited. */
export function digestOf(path: string): string {
  return createHash('sha256').update(readBytes(path)).digest('hex').slice(0, 16);
}
