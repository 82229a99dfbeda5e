import { setImmediate } from 'node:timers/promises';
import type { RulesSpec } from '../../src/game/rules.js';
import { removeStored, VERSION } from '../../src/io/files.js';
import { withLock } from '../../src/io/lock.js';
import { loadRules } from '../../src/io/rules.js';
import { checkOptions, grouped, InputError } from '../../src/support/errors.js';
import type { OnProgress } from '../../src/support/progress.js';
import { writeModel } from './files/model-file.js';
import {
  appendToLog,
  checkRunFolder,
  clearRun,
  type Held,
  runFiles,
  writeCheckpoint,
  writeLog,
} from './files/run-folder.js';
import { METHODS, parseConfig, type Settings } from './methods.js';
import { loadOps } from './tensor/backend.js';
import type { Ops, StoredWeights } from './tensor/ops.js';
import { Diverged } from './tensor/optimizer.js';
import type { Config, Metrics, StoredModel } from './trainer.js';

export { checkRunFolder };

export interface TrainOptions {
  /** The run's folder. */
  readonly out: string;
  /** Replaces a different or damaged run in that folder. The same run is still resumed. */
  readonly force?: boolean;
  readonly onProgress?: OnProgress;
}

/** Trains one network into `out`. It resumes an unfinished run there, and returns a finished one at once. */
export async function train(settings: Settings, options: TrainOptions): Promise<StoredModel> {
  checkOptions('train', options, { out: 1, force: 1, onProgress: 1 });
  if (typeof options.out !== 'string' || options.out === '') throw new InputError("train needs out, the run's folder");
  const rules = await loadRules(settings?.rules as RulesSpec | undefined);
  const wanted = rules ? { ...settings, rules } : settings;
  const config = parseConfig(wanted);
  const finished = inspect(wanted, options)?.model;
  if (finished) return finished;
  const ops = await loadOps(config.backend);
  return withLock(options.out, { doing: 'training', onProgress: options.onProgress }, async () => {
    // Another process may have worked here while this one waited for the lock.
    const held = inspect(wanted, options);
    const begun = parseConfig({ ...wanted, ...held?.inherited });
    return held?.model ?? (await run(ops, begun, options, held ?? {}));
  });
}

/** Null if the folder holds something else that `force` allows to be replaced. */
function inspect(settings: Settings, { out, force }: TrainOptions): Held | null {
  try {
    return checkRunFolder(settings, out);
  } catch (error) {
    if (force && error instanceof InputError) return null;
    throw error;
  }
}

async function run(
  ops: Ops,
  config: Config,
  { out, onProgress }: TrainOptions,
  { checkpoint: saved, isOlder }: Held,
): Promise<StoredModel> {
  const method = METHODS[config.method];
  const trainer = await method.trainer(ops, config, saved);
  // An older run's files go on saying nothing of the phase, so that its own command still knows them.
  const recorded = isOlder ? { ...config, stabilise: undefined } : config;
  let [step, kept] = [0, saved && trainer.status().steps];
  try {
    const metrics = [...(saved?.metrics ?? [])];
    const task = `training ${config.method}`;
    for (let first = true; !trainer.status().finished; first = false) {
      step = trainer.status().steps + 1;
      const row = trainer.step();
      if (row) metrics.push(row);
      const { steps, limit } = trainer.status();
      if (first || steps % method.checkpointEvery === 0) {
        const snapshot = trainer.save();
        checkFinite(snapshot.tensors);
        // Only now that one step has worked, with the user's own code in it, is a replaced run given up.
        if (first && !saved) clearRun(out);
        writeCheckpoint(out, { config: recorded, metrics, ...snapshot });
        kept = steps;
        writeLog(out, metrics);
      } else if (row) appendToLog(out, row);
      if (row || steps % 20 === 0) onProgress?.({ task, done: steps, total: limit, note: note(metrics.at(-1)) });
      // Lets the lock be renewed and signals be handled.
      await setImmediate();
    }
    const { unrounded, unstabilised, ...trained } = trainer.result();
    checkFinite(trained.weights);
    const files = runFiles(out);
    const provenance = { writtenBy: VERSION, config, metrics };
    if (unrounded) writeModel(files.unrounded, { ...provenance, ...unrounded });
    if (unstabilised) {
      const early = metrics.filter((row) => row.step <= unstabilised.outcome.steps);
      writeModel(files.unstabilised, { ...provenance, metrics: early, ...unstabilised });
    }
    const model = { ...provenance, ...trained };
    writeLog(out, metrics);
    writeModel(files.model, { ...model, config: recorded });
    removeStored(files.checkpoint);
    onProgress?.({ task, done: trained.outcome.steps, total: trained.outcome.steps });
    return model;
  } catch (error) {
    if (!(error instanceof Diverged)) throw error;
    const left = kept ? `the checkpoint of step ${grouped(kept)} is kept in ${out}` : 'nothing was written';
    throw new Error(`training stopped at step ${grouped(step)}, where ${error.message}; ${left}`);
  } finally {
    trainer.dispose();
  }
}

function checkFinite(tensors: StoredWeights): void {
  for (const [name, { values }] of Object.entries(tensors)) {
    if (!values.every(Number.isFinite)) throw new Diverged(`${name} is not finite`);
  }
}

function note(row: Metrics | undefined): string {
  return Object.entries(row ?? {})
    .filter(([name]) => ['heaps', 'bits', 'loss', 'agreement'].includes(name))
    .map(([name, value]) => `${name} ${Number(Number(value).toPrecision(3))}`)
    .join(', ');
}
