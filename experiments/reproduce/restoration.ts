import { twoFrame } from '../../agents/constructed/two-frame.js';
import type { Checkpoint } from '../../agents/learned/files/run-folder.js';
import { mlpAgent } from '../../agents/learned/methods/epochs.js';
import { type RestorationConfig, restoration } from '../../agents/learned/methods/restoration/restoration.js';
import type { Settings } from '../../agents/learned/methods.js';
import { loadOps } from '../../agents/learned/tensor/backend.js';
import type { StoredWeights } from '../../agents/learned/tensor/ops.js';
import { checkRunFolder } from '../../agents/learned/train.js';
import type { StoredModel } from '../../agents/learned/trainer.js';
import { under } from '../../agents/learned/trainer.js';
import { grouped, InputError } from '../../src/support/errors.js';
import { atLeast, atMost, between, type Check, exactly, type Findings, type Job } from './findings.js';
import { PUBLISHED_RESTORATION as published } from './published.js';
import { type Curves, type Epoch, restorationFigures } from './restoration-figures.js';
import { scoreInPlay } from './restoration-mastery.js';
import { restorationTables } from './restoration-tables.js';
import { runFolder, trainRuns } from './runs.js';

export const SIZES = {
  quick: { heaps: 10, examples: 200_000, epochs: 30 },
  paper: { heaps: 20, examples: 1_000_000, epochs: 200 },
};

interface Run {
  readonly config: RestorationConfig;
  readonly weights: StoredWeights;
  readonly epochs: readonly Epoch[];
  /** The steps behind `weights`. In an unfinished run they may go part of an epoch beyond the last row. */
  readonly steps: number;
}

/** The finished run, or else its last checkpoint. */
export function heldRun(job: Job, name: string, settings: Settings): Run {
  const { model, checkpoint } = checkRunFolder(settings, runFolder(job, name));
  const logged = ({ config, metrics }: Checkpoint | StoredModel) => ({
    config: config as RestorationConfig,
    epochs: metrics as Epoch[],
  });
  if (model) return { ...logged(model), weights: model.weights, steps: model.outcome.steps };
  if (!checkpoint?.metrics.length) throw new InputError(`${runFolder(job, name)} holds no finished epoch`);
  const { steps } = checkpoint.state as { steps: number };
  return { ...logged(checkpoint), weights: under('weights/', checkpoint.tensors), steps };
}

/** The validation accuracies that count as the plateau. */
export const PLATEAU = { low: 0.5, high: 0.58 };

export const plateauOf = (epochs: readonly Epoch[]) =>
  epochs.filter((row) => row.validation >= PLATEAU.low && row.validation <= PLATEAU.high);

/** The tolerances leave room for another seed: when the plateau ends, which varies most, is shown but not checked. */
export function restorationChecks({ one, two }: Curves, planned: number, scale: Job['scale']): Check[] {
  const at = (epoch: number): Epoch | undefined => two[epoch - 1];
  const oneFrame = one.flatMap((row) => row.test ?? []);
  const common = [
    exactly('Epochs run, two frames', two.length, planned),
    exactly('Epochs run, one frame', one.length, planned),
    atLeast(`Two frames: test accuracy at epoch ${planned}`, at(planned)?.test, scale === 'paper' ? 0.999 : 0.95),
    atMost('One frame: highest test accuracy', Math.max(...oneFrame), scale === 'paper' ? 0.1 : 0.25),
  ];
  if (scale === 'quick') return common;
  const { errors, lowestBitOnly } = at(23) ?? {};
  return [
    ...common,
    atLeast('One frame: lowest test accuracy', Math.min(...oneFrame), 0.06),
    between('Two frames: test accuracy at epoch 1', at(1)?.test, 0.18, 0.24),
    atLeast('Two frames: epochs on the plateau, 0.50 to 0.58', plateauOf(two).length, 5),
    atLeast(
      'Two frames: share of errors in the lowest bit alone at epoch 23',
      errors && (lowestBitOnly ?? 0) / errors,
      0.99,
    ),
  ];
}

/** The networks in play, and last the constructed rule that two frames are meant to find. */
export async function masteries(job: Job, runs: Readonly<Record<string, Run>>, heaps: number, samples?: number) {
  const ops = await loadOps();
  const networks = Object.entries(runs).map(([name, run]) => mlpAgent(restoration, ops, run.config, run.weights, name));
  const results = [];
  for (const agent of [...networks, { ...twoFrame, name: 'two-frame rule' }]) {
    results.push(await scoreInPlay(agent, heaps, samples, job.onProgress));
    await agent.close?.();
  }
  return results;
}

export async function run(job: Job, size = SIZES[job.scale], samples?: number): Promise<Findings> {
  const settings = (frames: number) => ({ method: 'restoration', frames, bits: 4, ...size });
  if (!job.soFar) await trainRuns(job, { 'two-frame': settings(2), 'one-frame': settings(1) });
  const [two, one] = [heldRun(job, 'two-frame', settings(2)), heldRun(job, 'one-frame', settings(1))];
  const curves = { one: one.epochs, two: two.epochs };
  const finished = one.epochs.length === size.epochs && two.epochs.length === size.epochs;
  const scored = await masteries(job, { 'two-frame MLP': two, 'one-frame MLP': one }, size.heaps, samples);
  const reached = `${two.epochs.length} (two frames) and ${one.epochs.length} (one frame) of ${size.epochs} epochs`;
  const record = ({ config, steps, epochs }: Run) => ({ config, steps, epochs });
  const beside = job.scale === 'paper';
  return {
    title: `Experiment 1: restoration on ${size.heaps} heaps of 4 bits${finished ? '' : `, unfinished at ${reached}`}`,
    setup: [
      `An example is a board of nim-sum 0 and the board after one random move from it, labelled with the winning replies. One MLP reads only the second board, and another reads both. Both get the same ${grouped(size.examples)} examples, split 80/10/10, with one seed.`,
      'Accuracy is the share of held-out examples on which the largest logit, with no mask, is a winning move. For the masteries, which the paper does not measure, the networks play their best legal move.',
      ...(beside
        ? []
        : [
            "This is the quick scale. The paper's values are for 20 heaps, 1,000,000 examples and 200 epochs, so they stand in a table of their own.",
          ]),
      ...(finished
        ? []
        : [
            `These runs are unfinished: they have reached ${reached}. The masteries are those of the latest checkpoints.`,
          ]),
    ],
    figures: restorationFigures(curves, size.heaps, beside),
    tables: restorationTables(curves, scored, beside),
    checks: restorationChecks(curves, size.epochs, job.scale),
    ours: { finished, twoFrame: record(two), oneFrame: record(one), masteries: scored },
    published,
  };
}
