import { expect, it } from 'vitest';
import {
  countText,
  intervalText,
  methodText,
  percentText,
  scoreText,
  witnessLines,
} from '../../../src/mastery/text.js';

it('shows 0% and 100% for nothing but 0 and 1', () => {
  expect([0, 1e-9, 0.001, 0.25, 0.999, 0.9995, 1].map(percentText)).toEqual([
    '0%',
    '<0.1%',
    '0.1%',
    '25.0%',
    '99.9%',
    '>99.9%',
    '100%',
  ]);
});

it('marks a refuted agent whose whole sample passed', () => {
  const score = {
    verdict: 'refuted',
    method: 'sampled',
    passed: '9',
    total: '9',
    score: 1,
    interval: [0, 1],
    witness: {},
  };
  expect([scoreText(score), scoreText({ verdict: 'vacuous', score: null })]).toEqual(['<100%', '–']);
  expect(methodText(score)).toMatch(/witness from outside the sample/);
});

it.each([
  [[0.125, 0.25], null, 'the true score is 12.5% to 25%, with 95% confidence'],
  [[0.99, 1], null, 'the true score is at least 99%, with 95% confidence'],
  [[0, 0.25], 'upper', 'the true score is at most 25%, with 95% confidence'],
  [[0, 1], 'upper', 'it saw only some of the games, so the true score may be far lower'],
])('says the interval %j in words', (interval, bound, words) => {
  expect(methodText({ method: 'sampled', distribution: 'uniform', interval, bound })).toBe(`sampled: ${words}`);
});

it('keeps the failures in sight when it shortens counts', () => {
  const text = (passed, total) => countText({ passed: String(passed), total: String(total) });
  expect(text(1234, 56789)).toBe('1,234/56,789');
  expect(text(10n ** 400n - 3n, 10n ** 400n)).toBe('all but 3 of 1.00e400');
  expect(text(10n ** 20n - 1n, 10n ** 20n - 1n)).toBe('all 1.00e20');
});

it('rounds an interval outwards', () => {
  expect(intervalText([0.123459, 0.123461])).toBe('12.34% to 12.35%');
});

it('tells the game, the wrong move and a right one', () => {
  const lines = (move) =>
    witnessLines({
      history: [
        [3, 3],
        [3, 1],
      ],
      role: 'second',
      move,
    });
  expect(lines({ heap: 0, to: 2 })).toEqual([
    'Game: (3,3) → (3,1). The agent plays second and is to move; the nim-sum is 2.',
    'It sets heap 0 from 3 to 2, leaving (2,1), with nim-sum 3.',
    'A winning move sets heap 0 from 3 to 1, leaving (1,1).',
  ]);
  expect([null, { heap: 1, to: 3 }, { heap: 2, to: 0 }].map((move) => lines(move)[1])).toEqual([
    'It makes no move.',
    'It tries to set heap 1 to 3, which is illegal: that heap holds 1.',
    'It tries to set heap 2 to 0, which is illegal: there is no such heap.',
  ]);
});

it('never hides the heaps that matter on a long board', () => {
  const lone = new Array(1000).fill(0).with(500, 1);
  expect(witnessLines({ history: [lone], role: 'first', move: null })[0]).toMatch(/^Start: \(0×500,1,0×499\)/);
  const crowded = Array.from({ length: 1000 }, (_, heap) => 1 + (heap & 1)).with(400, 9);
  const lines = witnessLines({ history: [crowded.with(600, 7), crowded], role: 'second', move: { heap: 700, to: 0 } });
  expect(lines[0]).toContain('… 380 more …,9,… 199 more …,7,… 99 more …,1,… 279 more …');
  expect(lines[1]).toContain('… 380 more …,9,… 299 more …,0,… 279 more …');
});
