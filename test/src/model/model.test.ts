import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BOUTON } from '../../../agents/constructed/bitwise.js';
import { replayBidder } from '../../../agents/constructed/replay.js';
import { bidderAgent, machineOf, mastery, modelAgent, parseModel } from '../../../src/index.js';
import { makeModel } from '../../../src/model/model.js';
import { ROOT } from '../../helpers.js';

const sound = () => [
  modelAgent(machineOf(replayBidder, 2), 'tables'),
  modelAgent(BOUTON, 'bitwise'),
  bidderAgent({ ...replayBidder, name: 'code' }),
];
const strong = async (agent, family = { heaps: 'any', bits: 2 }) =>
  (await mastery(agent, family, { only: ['strong'], samples: 100, budget: 20_000 })).strong;

test('a copy of an agent is as provable as the original, under its own name', async () => {
  for (const agent of sound()) {
    const result = await mastery({ ...agent, name: 'copy' }, { heaps: 'any', bits: 2 });
    expect([result.agent, result.strong.verdict]).toEqual(['copy', 'proved']);
  }
  expect((await strong({ ...modelAgent(BOUTON) }, { heaps: 'any', bits: 'any' })).verdict).toBe('proved');
});

test('an object that brings a model and its own play gets no proof of the one for the other', async () => {
  for (const agent of sound()) {
    // It errs on one board alone, which no sample draws.
    const rare = [3, 1, 2, 2, 0, 3, 1, 1, 2, 0, 3, 3, 1].join();
    const move = (history) => (history.at(-1).join() === rare ? null : agent.move(history));
    const moveBatch = (histories) => histories.map(move);
    for (const impostor of [
      { ...agent, move },
      { ...agent, moveBatch },
      { frames: 1, move, model: agent.model },
    ]) {
      expect((await strong(impostor)).verdict).toBe('unrefuted');
    }
    const lazy = modelAgent({ ...BOUTON, heap: { ...BOUTON.heap, score: [1, 0] } });
    expect((await strong({ ...lazy, model: agent.model, bidder: agent.bidder })).verdict).toBe('refuted');
  }
});

test('a model is a frozen copy, which survives JSON', async () => {
  const given = structuredClone(machineOf(replayBidder, 2));
  const agent = modelAgent(given);
  given.to[1].fill(-1);
  expect(() => agent.model.to[1].fill(-1)).toThrow(TypeError);
  expect((await strong(agent)).verdict).toBe('proved');
  expect(parseModel(JSON.parse(makeModel(agent.model)), 'm')).toEqual(agent.model);
});

test('no part of a model can be changed through its agent, not even its table of rules', () => {
  const rules = { name: 'one', masks: ['0', '1', '2', '4'] };
  const isFrozen = (part) => Object(part) !== part || (Object.isFrozen(part) && Object.values(part).every(isFrozen));
  for (const given of [machineOf(replayBidder, 2), BOUTON]) {
    const agent = modelAgent({ ...given, rules });
    expect([agent.model, agent.rules].map(isFrozen)).toEqual([true, true]);
  }
});

test.each(['machine-v1', 'machine-v2', 'bitwise-machine-v1', 'bitwise-machine-v2'])('%s opens whole', (name) => {
  const stored = JSON.parse(readFileSync(join(ROOT, `test/fixtures/${name}.json`), 'utf8'));
  expect(parseModel(stored, name)).toEqual({ rules: 'nim', ...stored, version: 2 });
});

test('a machine plays its splits, and refuses one whose second heap is the larger', () => {
  const machine = { ...machineOf(replayBidder, 2), step: [[0, 0, 0, 0]], to: [[-1, -1, -1, 1]], score: [[0, 0, 0, 0]] };
  expect(modelAgent({ ...machine, rest: [[0, 0, 0, 1]] }).move([[2, 3]])).toEqual({ heap: 1, to: 1, rest: 1 });
  expect(() => modelAgent({ ...machine, rest: [[0, 0, 0, 2]] })).toThrow('rest[0][3] must not be above to[0][3]');
});
