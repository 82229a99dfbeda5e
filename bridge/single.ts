// One environment for Python, where a round trip costs more than the step itself, and an episode is a few steps long.
import type { AnyEnv, ResetRequest } from '../envs/env.js';
import type { Action } from '../envs/index.js';
import type { Awaitable } from '../src/agent/agent.js';
import type { FamilySpec } from '../src/game/family.js';
import type { Message } from './frames.js';
import { single } from './steps.js';

export interface Single {
  reset(request: ResetRequest): Awaitable<Message>;
  step(action: Action): Awaitable<Message>;
  setFamily(family: FamilySpec): void;
}

/** Against an agent, which may answer asynchronously. */
export function waiting(env: AnyEnv): Single {
  return {
    reset: (request) => env.resetAsync(request).then(single),
    step: (action) => env.stepAsync(action).then(single),
    setFamily: (family) => env.setFamily(family),
  };
}

/**
 * An episode's last step also carries what a plain `reset` would give, so that Python need not ask. `twin` plays along
 * and takes that reset early, since `env` must keep its last board and its random streams until Python has chosen.
 * Any other choice leaves the twin out of step, and it rests until a seed brings it back.
 */
export function lookingAhead(env: AnyEnv, twin: AnyEnv): Single {
  let place: 'level' | 'ahead' | 'lost' = 'lost';
  return {
    reset(request) {
      const before = place;
      place = 'lost';
      const result = env.reset(request);
      if (request.seed != null || before === 'level') twin.reset(request);
      if (request.seed != null || before === 'level' || (before === 'ahead' && !request.options)) place = 'level';
      return single(result);
    },
    step(action) {
      const result = env.step(action);
      if (place !== 'level') return single(result);
      twin.step(action);
      if (!result.terminated) return single(result);
      try {
        const next = twin.reset();
        place = 'ahead';
        return single(result, next);
      } catch {
        // The family has no start to draw. That is for `reset` to say, if it is ever asked to draw one.
        place = 'lost';
        return single(result);
      }
    },
    setFamily(family) {
      env.setFamily(family);
      twin.setFamily(family);
      if (place === 'ahead') place = 'lost';
    },
  };
}
