// What holds for every kind of environment.
import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import * as gym from '../../envs/index.js';

const { checkEnv, frameStack, make, makeVec, recordEpisodeStatistics } = gym;
const common = { family: { heaps: 3, bits: 2 } };
const against = { ...common, opponent: 'random' };

/** The two-player environment, with results from `reset` and `step` as the others have. */
function turns(options) {
  const env = make('NimTwoPlayer-v0', { ...common, ...options });
  const after = (call) => (given) => {
    call(given);
    const turn = env.last();
    return { ...turn, info: turn.observation, agents: env.agents.slice(), state: env.state() };
  };
  return { actionSpace: env.actionSpace('player_0'), reset: after(env.reset), step: after(env.step) };
}

const KINDS = {
  single: (options) => make('Nim-v0', { ...against, ...options }),
  'token steps': (options) => make('NimTokenStep-v0', { ...against, ...options }),
  wrappers: (options) => recordEpisodeStatistics(frameStack(KINDS.single(options), 2)),
  'two players': turns,
  'packed vector': (options) => makeVec('Nim-v0', { ...against, numEnvs: 4, ...options }),
  'vector without copies': (options) => KINDS['packed vector']({ copy: false, ...options }),
  'plain vector': (options) => makeVec('NimTokenStep-v0', { ...against, numEnvs: 2, ...options }),
};

function scribble(value) {
  if (ArrayBuffer.isView(value)) value.fill(7);
  else if (typeof value === 'object' && value !== null) {
    for (const [key, part] of Object.entries(value)) {
      scribble(part);
      value[key] = 7;
    }
  }
}

describe.each(Object.entries(KINDS))('%s', (kind, build) => {
  // Without copies the arrays are the environment's own, and the manual forbids writing to them.
  test.runIf(kind !== 'vector without copies')('writing to a result changes no later one', () => {
    const run = (spoil) => {
      const env = build();
      env.actionSpace.seed(0);
      let result = env.reset({ seed: 0 });
      return Array.from({ length: 40 }, () => {
        const [text, over] = [JSON.stringify(result), result.terminated === true];
        const action = env.actionSpace.sample(result.info.actionMask);
        spoil(result);
        result = over ? env.reset() : env.step(action);
        return text;
      });
    };
    expect(run(scribble)).toEqual(run(() => {}));
  });

  test('a seed that is no whole number is refused', () => {
    for (const seed of [0.5, -1, Number.NaN, 1e300, [1], {}, true, 1n]) {
      expect(() => build().reset({ seed })).toThrow(/seed/);
    }
  });

  test('an unknown option is refused by name', () => {
    expect(() => build({ misere: true })).toThrow(/"misere"/);
    expect(() => build().reset({ sead: 1 })).toThrow(/"sead"/);
    expect(() => build().reset({ options: { bord: [1] } })).toThrow(/"bord"/);
  });
});

test('options of the wrong kind are refused too', async () => {
  expect(() => make('Nim-v0', null)).toThrow(/expected object/);
  expect(() => makeVec('Nim-v0', { copy: 'false' })).toThrow(/copy/);
  expect(() => make('Nim-v0', { numEnvs: 2 })).toThrow(/"numEnvs"/);
  expect(() => make('NimTokenStep-v0', { observation: 'board' })).toThrow(/"observation"/);
  await expect(checkEnv(make('Nim-v0'), { episode: 2 })).rejects.toThrow(/"episode"/);
});

test('no example of the manual that takes a seed leaves a stream unseeded', () => {
  const manual = readFileSync(new URL('../../docs/environment.md', import.meta.url), 'utf8');
  const examples = [...manual.matchAll(/```js\nimport (\{.*\}) from 'nimgym\/envs';\n([^`]*seed[^`]*)```/g)];
  expect(examples.length).toBeGreaterThanOrEqual(3);
  const entropy = vi.spyOn(Math, 'random');
  for (const [, names, code] of examples) new Function(names, 'console', code)(gym, { log() {} });
  expect(entropy).not.toHaveBeenCalled();
  entropy.mockRestore();
});
