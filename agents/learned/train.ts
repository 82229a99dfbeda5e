import { setImmediate } from 'node:timers/promises';
import { removeStored, VERSION } from '../../src/io/files.js';
import { withLock } from '../../src/io/lock.js';
import { InputError } from '../../src/support/errors.js';
import type { OnProgress } from '../../src/support/progress.js';
import { writeModel } from './files/model-file.js';
import {
  appendToLog,
  type Checkpoint,
  checkRunFolder,
  clearRun,
  type Held,
  runFiles,
  writeCheckpoint,
  writeLog,
} from './files/run-folder.js';
import { KINDS } from './kinds.js';
import { parseConfig, type Settings } from './methods.js';
import { loadOps } from './tensor/backend.js';
import type { Ops } from './tensor/ops.js';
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
  const config = parseConfig(settings);
  const finished = inspect(config, options)?.model;
  if (finished) return finished;
  const ops = await loadOps(config.backend);
  return withLock(options.out, { doing: 'training', onProgress: options.onProgress }, async () => {
    // Another process may have worked here while this one waited for the lock.
    const held = inspect(config, options);
    return held?.model ?? (await run(ops, config, options, held?.checkpoint));
  });
}

/** Null if the folder holds something else that `force` allows to be replaced. */
function inspect(config: Config, { out, force }: TrainOptions): Held | null {
  try {
    return checkRunFolder(config, out);
  } catch (error) {
    if (force && error instanceof InputError) return null;
    throw error;
  }
}

async function run(
  ops: Ops,
  config: Config,
  { out, onProgress }: TrainOptions,
  saved?: Checkpoint,
): Promise<StoredModel> {
  const kind = KINDS[config.method];
  const trainer = await kind.trainer(ops, config, saved);
  try {
    const metrics = [...(saved?.metrics ?? [])];
    const task = `training ${config.method}`;
    for (let first = true; !trainer.status().finished; first = false) {
      const own = trainer.step();
      const row = own && { ...own, ...(await kind.probe?.(ops, config, trainer.weights())) };
      if (row) metrics.push(row);
      // Only now that one step has worked, with the user's own code in it, is a replaced run given up.
      if (first && !saved) clearRun(out);
      const { steps, limit } = trainer.status();
      if (first || steps % kind.checkpointEvery === 0) {
        writeCheckpoint(out, { config, metrics, ...trainer.save() });
        writeLog(out, metrics);
      } else if (row) appendToLog(out, row);
      if (own || steps % 20 === 0) onProgress?.({ task, done: steps, total: limit, note: note(metrics.at(-1)) });
      // Lets the lock be renewed and signals be handled.
      await setImmediate();
    }
    const { unrounded, ...trained } = trainer.result();
    const files = runFiles(out);
    const provenance = { writtenBy: VERSION, config, metrics };
    if (unrounded) writeModel(files.unrounded, { ...provenance, ...unrounded });
    const model = { ...provenance, ...trained };
    writeLog(out, metrics);
    writeModel(files.model, model);
    removeStored(files.checkpoint);
    onProgress?.({ task, done: trained.outcome.steps, total: trained.outcome.steps });
    return model;
  } finally {
    trainer.dispose();
  }
}

function note(row: Metrics | undefined): string {
  return Object.entries(row ?? {})
    .filter(([name]) => ['heaps', 'bits', 'loss', 'agreement'].includes(name))
    .map(([name, value]) => `${name} ${Number(Number(value).toPrecision(3))}`)
    .join(', ');
}
