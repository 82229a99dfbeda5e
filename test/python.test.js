import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { ROOT } from './helpers.js';

const PYTHON = process.env.NIMGYM_PYTHON ?? 'python3';

/** Those of `packages` that this Python lacks. */
async function missing(...packages) {
  const code = 'import importlib.util as u, sys; print(*(p for p in sys.argv[1:] if not u.find_spec(p)), sep=", ")';
  const { failed, stdout } = await execa(PYTHON, ['-c', code, ...packages], { reject: false });
  return failed ? packages.join(', ') : stdout;
}

test('the Python package passes its tests', async ({ skip }) => {
  const lacking = await missing('pytest', 'gymnasium', 'numpy');
  if (lacking && !process.env.NIMGYM_ALL_TESTS) {
    console.warn(`The Python tests were skipped: ${PYTHON} lacks ${lacking}. NIMGYM_PYTHON names another Python.`);
    skip();
  }
  const options = { cwd: join(ROOT, 'python'), all: true, reject: false };
  const { exitCode, all } = await execa(PYTHON, ['-m', 'pytest', '-q', '-rs', '--tb=short'], options);
  expect(exitCode, all).toBe(0);
  if (all.includes('SKIPPED')) console.warn(`Some Python tests were skipped:\n${all.match(/^SKIPPED.*/gm).join('\n')}`);
});
