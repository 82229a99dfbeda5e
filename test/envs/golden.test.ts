// A change to one of these playthroughs changes what a seed means, and needs a new version in the environment's id.
import { expect, test } from 'vitest';
import { make, makeVec } from '../../envs/index.js';
import { episode, GAMES } from './arbitraries.js';

const family = { heaps: 3, bits: 2 };
const cells = (value) => (typeof value === 'number' ? value : value.join(' '));
const golden = (name, lines) =>
  expect(`${lines.join('\n')}\n`).toMatchFileSnapshot(`../fixtures/playthroughs/${name}.txt`);

function single(id, options, seeds = [1, 2, 3]) {
  const env = make(id, options);
  const lines = seeds.flatMap((seed) => {
    const steps = episode(env, seed).map(
      ({ observation, reward = '-', info }) =>
        `  reward ${reward}  mask ${info.actionMask.join('')}  ${info.role}  observation ${cells(observation)}`,
    );
    return [`seed ${seed}: ${env.history().join(' → ')}`, ...steps];
  });
  return [`${id} ${JSON.stringify({ ...options, rules: undefined })}`, ...lines];
}

function twoPlayers(options) {
  const env = make('NimTwoPlayer-v0', options);
  env.reset({ seed: 1 });
  const lines = [];
  for (const agent of env.possibleAgents) env.actionSpace(agent).seed(agent);
  for (const agent of env.agentIter()) {
    const { observation, reward, terminated } = env.last();
    const action = terminated ? null : env.actionSpace(agent).sample(observation.actionMask);
    const seen = `mask ${observation.actionMask.join('')}  observation ${cells(observation.observation)}`;
    lines.push(env.render(), `${agent}  reward ${reward}  ${seen}  action ${action}`);
    env.step(action);
  }
  return lines;
}

function vector(options) {
  const env = makeVec('Nim-v0', { ...options, numEnvs: 2, observation: 'board' });
  env.actionSpace.seed(1);
  let result = env.reset({ seed: [4, 2] });
  return Array.from({ length: 5 }, () => {
    const [before, actions] = [cells(result.observation), env.actionSpace.sample(result.info.actionMask)];
    result = env.step(actions);
    return `observation ${before}  actions ${cells(actions)}  rewards ${cells(result.reward)}`;
  });
}

test.each([
  ['tokens', 'Nim-v0', { role: 'both', epsilon: 0.5 }],
  ['post-move', 'Nim-v0', { role: 'second', opponent: 'random', protocol: 'single', feed: 'post-move' }],
  ['board', 'Nim-v0', { observation: 'board' }],
  ['bits', 'Nim-v0', { observation: 'bits', frames: 2, role: 'winning' }],
  ['token-step', 'NimTokenStep-v0', { protocol: 'single', opponent: 'random' }],
])('playthrough: %s', (name, id, options) => golden(name, single(id, { family, ...options })));

test('playthrough: two players', () => golden('two-player', twoPlayers({ family })));

test.each(Object.entries(GAMES))('playthroughs of every environment under %s', (name, { rules }) => {
  const options = { family: { heaps: 2, bits: 3 }, rules };
  return golden(`rules-${name}`, [
    ...single('Nim-v0', { ...options, observation: 'board', role: 'winning', epsilon: 0.3 }),
    ...single('NimTokenStep-v0', { ...options, protocol: 'single', opponent: 'random' }, [1]),
    'NimTwoPlayer-v0',
    ...twoPlayers({ ...options, observation: 'board' }),
    'A vector of two',
    ...vector(options),
  ]);
});
