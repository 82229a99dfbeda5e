// Plays the cases on standard input with the TypeScript library, and prints every step, for test_env.py to compare with.
import { readFileSync } from 'node:fs';
import { loadAgent } from '../../dist/agents/index.js';
import { make } from '../../dist/envs/index.js';

const played = [];
for (const { id, options, agent, seed, actions } of JSON.parse(readFileSync(0, 'utf8'))) {
  const env = make(id, agent ? { ...options, opponent: await loadAgent(agent) } : options);
  const steps = [env.reset({ seed })];
  for (const action of actions) {
    if (action.family) env.setFamily(action.family);
    else steps.push(typeof action === 'number' ? env.step(action) : env.reset(action));
  }
  played.push(
    steps.map(({ observation, reward = 0, terminated = false, info }) => [
      typeof observation === 'number' ? [observation] : [...observation],
      reward,
      terminated,
      [[...info.actionMask], info.deciding, info.role, info.illegal, info.opponentIllegal],
    ]),
  );
}
console.log(JSON.stringify(played));
