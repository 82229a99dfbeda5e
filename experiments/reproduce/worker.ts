import { parentPort } from 'node:worker_threads';
import type { Settings } from '../../agents/learned/methods.js';
import { train } from '../../agents/learned/train.js';
import type { StoredModel } from '../../agents/learned/trainer.js';
import { InputError } from '../../src/support/errors.js';
import type { OnProgress } from '../../src/support/progress.js';

export interface Order {
  readonly name: string;
  readonly settings: Settings;
  readonly out: string;
  readonly force?: boolean;
}

/** An error loses its class between threads, so a refusal travels as a value. */
export type Trained = { readonly model: StoredModel } | { readonly refusal: string };

export default async function work({ name, settings, out, force }: Order): Promise<Trained> {
  const onProgress: OnProgress = (progress) => parentPort?.postMessage({ ...progress, task: `training ${name}` });
  try {
    return { model: await train(settings, { out, force, onProgress }) };
  } catch (error) {
    if (error instanceof InputError) return { refusal: error.message };
    throw error;
  }
}
