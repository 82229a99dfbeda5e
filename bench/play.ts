// Agents and environments, called as a library.

import { parseConfig } from '../agents/learned/methods.js';
import { gru } from '../agents/learned/models/cells/gru.js';
import { firstWeights, type RecurrentConfig } from '../agents/learned/models/recurrent/network.js';
import { networkAgent } from '../agents/learned/models/recurrent/player.js';
import { loadOps } from '../agents/learned/tensor/backend.js';
import { loadAgent } from '../agents/load.js';
import { makeVec } from '../envs/index.js';
import type { Agent } from '../src/agent/agent.js';
import { decideAll } from '../src/agent/decide.js';
import { atWidth } from '../src/agent/fit.js';
import { randomBoard } from '../src/game/draw.js';
import { randomStream } from '../src/support/random.js';
import { figure, type Row, rate, repeat } from './measure.js';

const ROUNDS = 5;
const SECONDS = 0.2;

/** The GRU is the default one as it starts, since training does not change the work of a decision. */
async function agents(): Promise<[string, Agent][]> {
  const config = parseConfig({ method: 'supervised' }) as RecurrentConfig;
  const network = { ops: await loadOps(), config, cell: gru, heads: [], weights: firstWeights(config, [], gru) };
  return [
    ['`replay`', await loadAgent('replay')],
    ['`learned`', await loadAgent('learned')],
    [`a GRU of ${config.units} units`, networkAgent(network, 'gru')],
  ];
}

/** Gives a function that measures decisions per CPU-second, after a warm-up. */
async function decider(agent: Agent, heaps: number, batch: number): Promise<() => Promise<number>> {
  const random = randomStream(0, 'bench');
  const histories = Array.from({ length: batch }, () => [randomBoard(heaps, agent.bits ?? 4, random)]);
  const measure = async () => batch * (await rate(() => decideAll(agent, histories), SECONDS));
  await repeat(2, measure);
  return measure;
}

export async function decisions(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [name, agent] of await agents()) {
    const thousands = async (batch: number) =>
      (await repeat(ROUNDS, await decider(agent, 20, batch))).map((x) => x / 1e3);
    rows.push(figure(`Decisions on 20 heaps in batches of 1,000, ${name}`, await thousands(1000), 'k/s'));
    if ('moveBatch' in agent) rows.push(figure('The same, one at a time', await thousands(1), 'k/s'));
  }
  return rows;
}

export async function scaling(): Promise<Row[]> {
  const rows: Row[] = [];
  const widest: [string, Agent] = ['`bitwise` at 30 bits', atWidth(await loadAgent('bitwise'), 30)];
  for (const [name, agent] of [...(await agents()), widest]) {
    const [small, large] = [await decider(agent, 10_000, 1), await decider(agent, 100_000, 1)];
    const ratios = await repeat(ROUNDS, async () => (await small()) / (await large()));
    rows.push(figure(`One decision at 100,000 heaps against 10,000, ${name}`, ratios, '×', { most: 12 }));
  }
  return rows;
}

export async function environment(): Promise<Row[]> {
  const [numEnvs, steps] = [256, 2000];
  const rows: Row[] = [];
  for (const copy of [true, false]) {
    const env = await makeVec('Nim-v0', { numEnvs, family: { heaps: 20, bits: 4 }, opponent: 'random', copy });
    const { n } = env.singleActionSpace;
    // Choosing actions is the learner's work, so legal ones are recorded first and the same games are played again.
    let { info } = env.reset({ seed: 0 });
    const recorded = Array.from({ length: steps }, () => {
      const { actionMask } = info;
      const actions = new Int32Array(numEnvs).map((_, i) =>
        env.singleActionSpace.sample(actionMask.subarray(i * n, (i + 1) * n)),
      );
      ({ info } = env.step(actions));
      return actions;
    });
    const replay = () => {
      env.reset({ seed: 0 });
      for (const actions of recorded) env.step(actions);
    };
    const speeds = await repeat(ROUNDS, async () => (numEnvs * steps * (await rate(replay, 2 * SECONDS))) / 1e6);
    const work = `Vector environment, ${numEnvs} games of 20 heaps, random opponent, \`copy: ${copy}\``;
    rows.push(figure(work, speeds, 'M steps/s', { least: 3 }));
  }
  return rows;
}
