import type { Settings } from '../../agents/learned/methods.js';
import { train } from '../../agents/learned/train.js';
import type { StoredModel } from '../../agents/learned/trainer.js';
import type { OnProgress } from '../../src/support/progress.js';

export interface Order {
  readonly name: string;
  readonly settings: Settings;
  readonly out: string;
  readonly force?: boolean;
}

export default function work({ name, settings, out, force }: Order, onProgress: OnProgress): Promise<StoredModel> {
  return train(settings, {
    out,
    force,
    onProgress: (progress) => onProgress({ ...progress, task: `training ${name}` }),
  });
}
