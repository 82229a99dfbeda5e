import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { expectRefusal, nimgym, nimgymJson, ROOT, scratch } from '../helpers.js';

it('prints the documented JSON', async () => {
  const result = await nimgymJson(['mastery', 'Two-Frame', '--board', '2', '--role', 'FIRST']);
  expect(result).toMatchObject({ agent: 'two-frame', feed: null, assumes: [], restoration: { verdict: 'vacuous' } });
  const strong = {
    verdict: 'refuted',
    method: 'exact',
    passed: '0',
    total: '1',
    score: 0,
    interval: null,
    bound: null,
  };
  expect(result.strong).toMatchObject(strong);
  expect(result.strong.witness).toEqual({ history: [[2]], role: 'first', move: { heap: 0, to: 1 } });
});

it('prints a table, and each witness once', async () => {
  const { stdout } = await nimgym(['mastery', 'two-frame', '--heaps', '3', '--bits', '3']);
  expect(stdout).toMatch(/weak +refuted +25\.0% +128\/512 +exact/);
  expect(stdout).toMatch(/Witness against strong and weak mastery:\n {2}Start: \(2,0,0\)/);
});

it('passes on the method, the samples and the feed', async () => {
  const flags = ['--method', 'sampled', '--samples', '40', '--feed', 'post-move'];
  const result = await nimgymJson(['mastery', 'replay', '--board', '1,3,5', ...flags]);
  expect(result).toMatchObject({ feed: 'post-move', strong: { verdict: 'unrefuted', total: '40' } });
});

it.each([
  ['mastery replay', /name a family/],
  ['mastery replay --heaps 20 --bits 4 --method exact', /2\^80 starting boards/],
  ['mastery pairing --heaps 3 --bits 2 --method automaton', /not a finite machine/],
  ['mastery replay --board 1 --samples 1e9', /100,000,000/],
  ['export replay', /add --bits/],
  ['export pairing --bits 2', /not a finite machine/],
])('refuses %s', (line, message) => expectRefusal(line.split(' '), message));

it('exports a machine that is then proved, and overwrites nothing else unasked', async () => {
  const out = join(scratch(), 'machine.json');
  writeFileSync(out, 'notes');
  await expectRefusal(['export', 'replay', '--bits', '3', '--out', out], /--force/);
  expect(readFileSync(out, 'utf8')).toBe('notes');
  await nimgym(['export', 'replay', '--bits', '3', '--out', out, '--force']);
  const result = await nimgymJson(['mastery', out, '--heaps', 'any']);
  expect(result).toMatchObject({
    family: { bits: 3 },
    strong: { verdict: 'proved', method: 'automaton', total: null },
  });
});

it('takes the rules from a module, the barrier family, and some of the masteries', async () => {
  const flags = ['--barrier', '3', '--rules', join(ROOT, 'examples/rules.js'), '--only', 'Weak, strong'];
  const result = await nimgymJson(['mastery', 'optimal', ...flags]);
  expect(result).toMatchObject({
    rules: 'at-most-half',
    rulesTable: { masks: ['0', '1', '2', '6'] },
    family: { description: 'all 8 of the barrier boards (2, b1…b3)' },
    weak: { verdict: 'proved', total: '8' },
  });
  expect(result).not.toHaveProperty('restoration');
});
