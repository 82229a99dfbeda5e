// Where the time of AlphaZero's training goes.
import { type AlphaZeroConfig, alphaZero } from '../agents/learned/methods/alphazero/alphazero.js';
import { parseConfig } from '../agents/learned/methods.js';
import type { Model } from '../agents/learned/models/model.js';
import { NETWORKS } from '../agents/learned/models/networks.js';
import { loadOps } from '../agents/learned/tensor/backend.js';
import { nim } from '../src/game/rules.js';
import { cpuSeconds, figure, median, type Row } from './measure.js';

const ITERATIONS = 5;

/** For each iteration after a first, the CPU-seconds in the tree, in the network's answers to it, and in all. */
async function profile(settings: Record<string, unknown>) {
  const config = parseConfig({ method: 'alphazero', board: [1, 3, 5, 7, 9], ...settings }) as AlphaZeroConfig;
  const plain = await NETWORKS[config.network as string].model(await loadOps(), config, ['value']);
  const passes: { from: number; to: number }[] = [];
  const model: Model = {
    ...plain,
    forward(...given) {
      const from = cpuSeconds();
      const pass = plain.forward(...given);
      passes.push({ from, to: cpuSeconds() });
      return pass;
    },
  };
  const trainer = alphaZero.trainer({ config, model, rules: nim });
  const iterations = Array.from({ length: ITERATIONS + 1 }, () => {
    passes.length = 0;
    const start = cpuSeconds();
    for (let step = 0; step < config.updates; step++) trainer.step();
    // The games come first, and each update makes one pass.
    const [firstUpdate] = passes.splice(-config.updates);
    const leaves = passes.reduce((sum, { from, to }) => sum + to - from, 0);
    return { tree: firstUpdate.from - start - leaves, leaves, all: cpuSeconds() - start };
  });
  trainer.dispose();
  return iterations.slice(1);
}

export async function searchShare(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [name, settings] of [
    ['the unary LSTM', {}],
    ['`product`', { cell: 'product' }],
  ] as const) {
    const iterations = await profile(settings);
    const share = (part: 'tree' | 'leaves') => iterations.map((times) => (100 * times[part]) / times.all);
    const seconds = median(iterations.map(({ all }) => all)).toPrecision(2);
    rows.push(
      figure(`AlphaZero on 5 heaps, ${name}: the tree's share of an iteration of ${seconds} s`, share('tree'), '%'),
      figure('The same, the share of evaluating its leaves', share('leaves'), '%'),
    );
  }
  return rows;
}
