import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const MAIN = join(ROOT, 'dist/cli/main.js');

/** Runs the built command line. */
export const nimgym = (args, options = {}) => execa(process.execPath, [MAIN, ...args], { reject: false, ...options });

/** `producedBy` holds the command itself, so it can be read but is left out when two results are compared. */
export async function nimgymJson(args, options = {}) {
  const { exitCode, stdout, stderr } = await nimgym([...args, '--json'], options);
  expect(exitCode, stderr).toBe(0);
  // Vega-Lite warns of a figure whose parts conflict, and draws it all the same.
  expect(stderr).not.toMatch(/^WARN /m);
  const result = JSON.parse(stdout);
  return result.producedBy ? Object.defineProperty(result, 'producedBy', { enumerable: false }) : result;
}

/** Bad input exits 2 with one line on standard error, and nothing on standard output. */
export async function expectRefusal(args, pattern, options = {}) {
  const { exitCode, stdout, stderr } = await nimgym(args, options);
  expect(stderr).toMatch(pattern);
  expect({ exitCode, stdout, lines: stderr.split('\n').length }).toEqual({ exitCode: 2, stdout: '', lines: 1 });
}

/** An empty folder that is removed when the test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'nimgym-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const anyBoard = (maxHeaps = 6, bits = 4) =>
  fc.array(fc.nat(2 ** bits - 1), { minLength: 1, maxLength: maxHeaps });

/** A legal game, not always played to its end. */
export const anyHistory = (maxHeaps = 6, bits = 4) =>
  fc.tuple(anyBoard(maxHeaps, bits), fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 8 })).map(([start, picks]) => {
    const history = [start];
    for (const [which, size] of picks) {
      const board = history.at(-1);
      const heaps = [...board.keys()].filter((heap) => board[heap] > 0);
      if (heaps.length === 0) break;
      const heap = heaps[which % heaps.length];
      history.push(board.with(heap, size % board[heap]));
    }
    return history;
  });
