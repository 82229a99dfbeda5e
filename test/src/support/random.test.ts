import { expect, test } from 'vitest';
import { randomStream, resumeStream } from '../../../src/support/random.js';

const draws = (random, count = 5) => Array.from({ length: count }, () => random.next());

test('a stream depends on its seed and its name', () => {
  expect(draws(randomStream(1, 'a'))).toEqual(draws(randomStream(1, 'a')));
  expect(draws(randomStream(1, 'a'))).not.toEqual(draws(randomStream(2, 'a')));
  expect(draws(randomStream(1, 'a'))).not.toEqual(draws(randomStream(1, 'b')));
});

test('a stream goes on from its saved state, through JSON', () => {
  const random = randomStream(3, 'a');
  draws(random);
  const resumed = resumeStream(JSON.parse(JSON.stringify(random.save())));
  expect(draws(resumed)).toEqual(draws(random));
});

test.each([3 * 2 ** 30, 3 * 2 ** 51])('below(%d) has no bias where the bound does not divide the range', (bound) => {
  const random = randomStream(0, 'a');
  const values = Array.from({ length: 9000 }, () => random.below(bound));
  expect(values.filter((value) => value < bound / 3).length / 9000).toBeCloseTo(1 / 3, 1.5);
  expect(values.filter((value) => value % 3 === 0).length / 9000).toBeCloseTo(1 / 3, 1.5);
});
