import { InputError } from '../src/support/errors.js';
import type { Env, Own, ResetResult, StepResult } from './env.js';
import type { Match } from './match.js';
import { actionCount, drawBoard, observationSpace, tokenIds, writeView } from './observation.js';
import { within } from './setup.js';
import { allocate, discrete } from './spaces.js';

/** `Nim-v0`: one step is the agent's move and the opponent's answer. */
export function nimEnv(id: string, match: Match): Env & Own {
  const { engine, setup } = match;
  const { layout } = setup;
  const space = observationSpace(layout);
  const begun = (): ResetResult => ({ observation: writeView(allocate(space), layout, match), info: match.info() });
  function stepped(): StepResult {
    const { observation, info } = begun();
    return { observation, reward: engine.reward(match.side), terminated: engine.over, truncated: false, info };
  }
  return {
    id,
    layout,
    bits: layout.bits,
    observationSpace: space,
    actionSpace: discrete(actionCount(layout)),
    reset(request = {}) {
      match.reset(request);
      return begun();
    },
    step(action) {
      match.step(action);
      return stepped();
    },
    resetAsync: async (request = {}) => Promise.resolve(match.reset(request, true)).then(begun),
    stepAsync: async (action) => Promise.resolve(match.step(action, true)).then(stepped),
    state: () => engine.state(),
    history: () => engine.history(),
    setFamily(family) {
      setup.family = within(layout, setup.opponent, family);
    },
    render: () => drawBoard(engine.state()),
    close() {},
    save: () => match.save(),
    load: (saved) => match.load(saved),
  };
}

/**
 * `NimTokenStep-v0`: the tokens of `Nim-v0`, one to a step. Only the action that answers a board's last SEP is played,
 * so a policy has to remember the rows.
 */
export function tokenStepEnv(id: string, match: Match): Env<number> & Own {
  if (match.setup.layout.observation !== 'tokens') {
    throw new InputError(`${id} observes tokens, so it has no option "observation"`);
  }
  const env = nimEnv(id, match);
  const { PAD } = tokenIds(env.bits);
  /** The tokens that are still to come, last first. */
  let unread: number[] = [];

  function emit(): ResetResult<number> {
    const observation = unread.pop() as number;
    if (unread.length === 0) return { observation, info: match.info() };
    return { observation, info: { ...match.info(new Uint8Array(env.actionSpace.n)), deciding: false } };
  }
  function queue({ observation }: ResetResult): ResetResult<number> {
    unread = [...observation].filter((token) => token !== PAD).reverse();
    return emit();
  }
  function goOn({ observation, info }: ResetResult<number>): StepResult<number> {
    return { observation, reward: 0, terminated: false, truncated: false, info };
  }
  const moved = (result: StepResult) => (result.terminated ? { ...result, observation: PAD } : goOn(queue(result)));

  return {
    ...env,
    observationSpace: discrete(PAD + 1),
    reset: (request) => queue(env.reset(request)),
    resetAsync: async (request) => queue(await env.resetAsync(request)),
    step: (action) => (unread.length > 0 ? goOn(emit()) : moved(env.step(action))),
    stepAsync: async (action) => (unread.length > 0 ? goOn(emit()) : moved(await env.stepAsync(action))),
    save: () => [env.save(), unread.slice()],
    load([saved, tokens]: [never, number[]]) {
      env.load(saved);
      unread = tokens;
    },
  };
}
