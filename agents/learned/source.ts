import { existsSync, statSync } from 'node:fs';
import { InputError } from '../../src/support/errors.js';
import type { LoadOptions, Source } from '../source.js';
import { readModel } from './files/model-file.js';
import { runFiles } from './files/run-folder.js';
import { KINDS } from './kinds.js';
import type { StoredModel } from './trainer.js';

/** The agent in a model file, or in a finished run's folder. */
export async function learnedSource(path: string, name: string, options: LoadOptions): Promise<Source<StoredModel>> {
  const model = readModel(statSync(path).isDirectory() ? modelIn(path) : path);
  return { ...(await KINDS[model.config.method].source(model, name, options)), learned: true, model };
}

function modelIn(folder: string): string {
  const { model, checkpoint } = runFiles(folder);
  if (existsSync(model)) return model;
  throw new InputError(
    existsSync(checkpoint)
      ? `the run in ${folder} is not finished; give its train command again to resume it`
      : `the folder ${folder} holds no model.safetensors`,
  );
}
