// One run, in a worker thread. The main thread holds the run's lock meanwhile.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { runFiles } from '../../agents/learned/files/run-folder.js';
import { train } from '../../agents/learned/train.js';
import type { StoredModel } from '../../agents/learned/trainer.js';
import { type LoadOptions, resolveAgent } from '../../agents/load.js';
import type { OnProgress } from '../../src/support/progress.js';
import { type Account, costMeter } from './costs.js';
import { emptyResult, readClaim, runFolder, writeClaim, writeResult } from './folder.js';
import type { Measure } from './measure.js';
import { modulePaths, type PlannedRun } from './plan.js';
import { curveOf, type RunResult, type Scored, scoreOn } from './result.js';
import { scoreAgent } from './score.js';

export interface Job {
  readonly out: string;
  /** The folder that modules are named from. */
  readonly base: string;
  readonly run: PlannedRun;
  /** The run's result so far. */
  readonly earlier: RunResult | null;
  readonly force: boolean;
}

const NOTE_EVERY_MS = 1000;

export default async function work({ out, base, run, earlier, force }: Job, onProgress: OnProgress): Promise<void> {
  const folder = runFolder(out, run.id);
  const files = runFiles(folder);
  const paths = modulePaths(run.config, base);
  const spent = readClaim(out, run.id)?.costs;
  // tfjs-node computes on threads of its own, and work that was done outside the sweep was never timed.
  const untimed = run.config.backend === 'node' || (!spent && [files.model, files.checkpoint].some(existsSync));
  const meter = costMeter(spent, untimed ? ['trainCpuSeconds'] : []);
  let noted = 0;
  function charge(account: Account, share: number) {
    const costs = meter(account);
    writeClaim(out, run, costs);
    onProgress({ task: run.id, done: share, total: 1 });
    noted = performance.now();
    return costs;
  }

  charge('trainCpuSeconds', 0);
  const model = await train(
    { ...run.config, ...paths },
    {
      out: folder,
      force,
      onProgress: ({ done, total }) => {
        if (performance.now() - noted > NOTE_EVERY_MS) charge('trainCpuSeconds', (0.9 * done) / total);
      },
    },
  );
  const costs = charge('trainCpuSeconds', 0.9);
  const options = { cell: paths.cell } as LoadOptions;
  const { about } = await resolveAgent(folder, options);
  const trained = {
    about,
    writtenBy: model.writtenBy,
    hash: hashOf(model),
    outcome: { ...model.outcome },
    states: model.machine?.step.length ?? null,
    curve: curveOf(model.metrics),
  };
  // Scores are kept only if they are of this very model, which may have been trained again since.
  const scores = earlier?.trained?.hash === trained.hash ? earlier.scores : [];
  const result: RunResult = { ...emptyResult(run), trained, scores, costs };
  writeResult(out, result);

  async function score(measure: Measure): Promise<Scored> {
    if (run.config.maxTake)
      return { measure, feed: null, refused: 'it learned another game, and every measure is of NIM' };
    if (measure.weights === 'final') return scoreAgent(folder, options, measure);
    if (existsSync(files.unrounded)) return scoreAgent(files.unrounded, options, measure);
    // A network that was never rounded is its own unrounded network.
    const final: Measure = { ...measure, weights: 'final' };
    return { ...(scoreOn(result, final) ?? (await score(final))), measure };
  }
  for (const [i, measure] of run.measures.entries()) {
    if (scoreOn(result, measure)) continue;
    scores.push(await score(measure));
    result.costs = charge('scoreCpuSeconds', 0.9 + (0.1 * i) / run.measures.length);
    writeResult(out, result);
  }
}

function hashOf({ weights, machine }: StoredModel): string {
  const hash = createHash('sha256').update(JSON.stringify([machine?.step, machine?.to, machine?.score]));
  for (const name of Object.keys(weights).sort()) hash.update(name).update(weights[name].values);
  return hash.digest('hex');
}
