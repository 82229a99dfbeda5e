// Experiment 1's two-frame network on five seeds, of which `restoration` trains the first.
import { countText } from '../../src/mastery/text.js';
import { grouped } from '../../src/support/errors.js';
import { lineFigure } from '../output/chart.js';
import { atLeast, exactly, type Findings, type Job } from './findings.js';
import { heldRun, masteries, PLATEAU, plateauOf, SIZES } from './restoration.js';
import { firstHeapTable, SCORED } from './restoration-tables.js';
import { trainRuns } from './runs.js';

const SEEDS = [0, 1, 2, 3, 4];

export async function run(job: Job, size = SIZES[job.scale], samples?: number): Promise<Findings> {
  const settings = SEEDS.map((seed) => [`seed-${seed}`, { method: 'restoration', ...size, seed }] as const);
  if (!job.soFar) await trainRuns(job, Object.fromEntries(settings));
  const runs = settings.map(([name, given]) => [name, heldRun(job, name, given)] as const);
  const scored = await masteries(job, Object.fromEntries(runs), size.heaps, samples);
  const finished = runs.every(([, { epochs }]) => epochs.length === size.epochs);
  const curves = runs.flatMap(([series, { epochs }]) => epochs.map((row) => ({ ...row, series })));
  return {
    title: `Experiment 1 on five seeds, ${size.heaps} heaps${finished ? '' : ', unfinished'}`,
    setup: [
      `Each seed draws its own ${grouped(size.examples)} examples and first weights for the two-frame network. Seed 0 is the run of the reproduction “restoration”. The plateau is the epochs with a validation accuracy from 0.50 to 0.58.${finished ? '' : ' The masteries are those of the latest checkpoints.'}`,
    ],
    figures: [
      lineFigure({
        name: 'validation',
        title: 'Validation accuracy by epoch',
        caption: `Two frames, on ${size.heaps} heaps.`,
        data: curves.map(({ series, epoch, validation }) => ({ series, epoch, validation })),
        x: { field: 'epoch', title: 'Epoch' },
        y: { field: 'validation', title: 'Validation accuracy', scale: 'share' },
        series: 'series',
      }),
    ],
    tables: {
      plateau: {
        caption: 'How each seed learned. A blank has not happened',
        head: [
          'Run',
          'Epochs run',
          'Epochs on the plateau',
          'First epoch above it',
          'First epoch at 0.98',
          'Last validation',
        ],
        rows: runs.map(([name, { epochs }]) => [
          name,
          epochs.length,
          plateauOf(epochs).length,
          epochs.find((row) => row.validation > PLATEAU.high)?.epoch ?? null,
          epochs.find((row) => row.validation >= 0.98)?.epoch ?? null,
          epochs[epochs.length - 1].validation,
        ]),
      },
      mastery: {
        caption: `Sampled cases passed on ${size.heaps} heaps of 4 bits, in both roles unless one is named. Where all passed, a witness from outside the sample can still refute`,
        head: ['Agent', ...Object.values(SCORED)],
        rows: scored.map((result) => [
          result.agent,
          ...(Object.keys(SCORED) as (keyof typeof SCORED)[]).map(
            (key) => `${result[key].verdict}, ${countText(result[key])}`,
          ),
        ]),
      },
      'first-heap': firstHeapTable(scored),
    },
    checks: runs.flatMap(([name, { epochs }]) => [
      exactly(`${name}: epochs run`, epochs.length, size.epochs),
      atLeast(`${name}: test accuracy at epoch ${size.epochs}`, epochs[size.epochs - 1]?.test, 0.95),
    ]),
    ours: { finished, runs: runs.map(([, { weights, ...run }]) => run), masteries: scored },
    published: null,
  };
}
