// Whole commands, each run in a fresh process as a user would run it.
import { isDeepStrictEqual } from 'node:util';
import { readRun } from '../agents/learned/files/run-folder.js';
import { figure, inScratch, median, type Row, repeat, runCommand } from './measure.js';

const SEEDS = 5;
const RUNS = 3;

/** `train` ends with the proof. A seed that is not proved counts as never finishing. The networks take turns. */
export async function selfPlay(): Promise<Row[]> {
  const toProof = (network: string, seed: number) =>
    inScratch(async (out) => {
      const run = await runCommand([
        ...`train --method self-play --network ${network} --seed ${seed} --json --out`.split(' '),
        out,
      ]);
      return JSON.parse(run.stdout).strong?.verdict === 'proved' ? run.cpu : Infinity;
    });
  const runs = await repeat(SEEDS, async (seed) => ({
    product: await toProof('recurrent', seed),
    bitwise: await toProof('bitwise', seed),
  }));
  const row = (what: string, times: number[]) =>
    figure(
      `Self-play to a proof, ${what}, seeds 0 to ${SEEDS - 1} (${times.filter(Number.isFinite).length} proved)`,
      times,
      's',
    );
  const product = column(runs, 'product');
  const bitwise = column(runs, 'bitwise');
  return [
    row('B = 4', product),
    row('every width', bitwise),
    figure(
      'The same, against the median at B = 4',
      bitwise.map((time) => time / median(product)),
      '×',
      { most: 3 },
    ),
  ];
}

/** A run whose weights differ from those of WebAssembly fails the part. */
export async function lstmCommand(): Promise<Row[]> {
  const command = 'train --method supervised --cell lstm --units 192 --no-curriculum --steps 200';
  const train = (backend: string) =>
    inScratch(async (out) => {
      const { cpu } = await runCommand([...command.split(' '), '--backend', backend, '--out', out]);
      return { cpu, weights: readRun(out).model?.weights };
    });
  const gains = await repeat(RUNS, async () => {
    const [ours, wasm] = [await train('auto'), await train('wasm')];
    if (!ours.weights || !isDeepStrictEqual(ours.weights, wasm.weights)) throw new Error('the backends disagree');
    return wasm.cpu / ours.cpu;
  });
  return [figure(`\`${command}\`, against \`wasm\`, with equal weights`, gains, '×', { least: 1.5 })];
}

export async function mainJob(): Promise<Row[]> {
  const runs = await repeat(RUNS, () => inScratch((out) => runCommand(['compare', '--out', out])));
  return [
    figure('`npm start`, wall time', column(runs, 'wall'), 's', { most: 45 }),
    figure('`npm start`, peak memory', column(runs, 'megabytes'), 'MB', { most: 600 }),
  ];
}

export async function exact(): Promise<Row[]> {
  const score = (agent: string, board: string) =>
    repeat(RUNS, async () => {
      const run = await runCommand(['mastery', agent, '--board', board, '--method', 'exact', '--json']);
      if (run.stdout.includes('"undecided"')) throw new Error(`exact did not finish for ${agent} on ${board}`);
      return run;
    });
  const [large, small] = ['1,3,5,7,9,11,13', '1,3,5,7,9,11'];
  const [oneFrame, twoFrames] = [await score('random', large), await score('two-frame', small)];
  return [
    figure(`\`exact\`, \`random\` (one frame) on ${large}`, column(oneFrame, 'cpu'), 's'),
    figure('The same, peak memory', column(oneFrame, 'megabytes'), 'MB', { most: 500 }),
    figure(`\`exact\`, \`two-frame\` on ${small}`, column(twoFrames, 'cpu'), 's'),
  ];
}

export function startUp(): Promise<Row[]> {
  const commands = ['--help', 'trace replay --bits 3 --game 3,4,6', 'mastery replay --board 3,4,6'];
  return repeat(commands.length, async (i) => {
    const runs = await repeat(7, () => runCommand(commands[i].split(' ')));
    return figure(`\`nimgym ${commands[i]}\`, wall time`, column(runs, 'wall'), 's');
  });
}

function column<Key extends string>(runs: readonly Record<NoInfer<Key>, number>[], key: Key): number[] {
  return runs.map((run) => run[key]);
}
