// How near the native matrix product comes to what the processor can do.
import { join } from 'node:path';
import { execa } from 'execa';
import { loadOps } from '../agents/learned/tensor/backend.js';
import { uniformValues } from '../agents/learned/tensor/init.js';
import { loadNative } from '../agents/learned/tensor/kernels/native.js';
import type { Matrix } from '../agents/learned/tensor/ops.js';
import { packageFile } from '../src/io/files.js';
import { randomStream } from '../src/support/random.js';
import { figure, inScratch, type Row, rate, repeat } from './measure.js';

const [ROWS, UNITS] = [512, 256];

export async function peak(): Promise<Row[]> {
  const native = loadNative();
  if (!native) return [{ work: 'The share of the peak', result: 'skipped: the native kernels are not built' }];
  const [ops, random] = [await loadOps('native'), randomStream(0, 'bench')];
  // No entry is zero, so no term is skipped.
  const [x, w] = [ROWS, UNITS].map((rows) => ops.tf.tidy(() => ops.tensor(uniformValues([rows, UNITS], 1, random))));
  const multiply = () => ops.tf.tidy(() => void ops.dense(x as Matrix, w as Matrix, null));
  const rounds = await inScratch(async (folder) => {
    const program = join(folder, 'peak');
    const flags = ['-O2', '-march=native', '-ffp-contract=fast', `-DLANES=${native.lanes}`];
    await execa('cc', [...flags, packageFile('bench/peak.c'), '-o', program]);
    return repeat(9, async () => {
      const [apart, fused] = (await execa(program)).stdout.split(' ').map(Number);
      return { apart, fused, ours: (2 * ROWS * UNITS * UNITS * (await rate(multiply, 0.2))) / 1e9 };
    });
  });
  const row = (work: string, unit: string, value: (round: (typeof rounds)[number]) => number) =>
    figure(work, rounds.map(value), unit);
  return [
    row(`Matrix product, ${ROWS} × ${UNITS} × ${UNITS}, ${native.lanes} lanes`, 'GFLOP/s', ({ ours }) => ours),
    row('Peak, multiplying and adding apart', 'GFLOP/s', ({ apart }) => apart),
    row('Peak, fused', 'GFLOP/s', ({ fused }) => fused),
    row('The product, of the peak apart', '%', ({ ours, apart }) => (100 * ours) / apart),
    row('The product, of the fused peak', '%', ({ ours, fused }) => (100 * ours) / fused),
  ];
}
