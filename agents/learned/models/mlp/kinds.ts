import type { z } from 'zod';
import { grouped } from '../../../../src/support/errors.js';
import { parseWith } from '../../../../src/support/schema.js';
import { mlpTrainer } from '../../methods/epochs.js';
import { loadOps } from '../../tensor/backend.js';
import type { Method } from '../../trainer.js';
import {
  imitationSchema,
  imitationSettings,
  type MlpConfig,
  restorationSchema,
  restorationSettings,
} from './config.js';
import { splitsOf } from './examples.js';
import { weightShapes } from './network.js';
import { mlpAgent } from './players.js';

function about(config: MlpConfig): string {
  const examples = `${grouped(splitsOf(config).train.to)} examples of ${config.heaps} heaps`;
  if (config.method === 'imitation') {
    return `An MLP whose heads were taught the rollout strategies on ${examples}. A fixed rule turns the winners of their rollouts into a move.`;
  }
  const input = config.frames === 1 ? 'the current board' : 'the last two boards';
  const each = config.barrier ? `of the form (2, b1…b${config.barrier})` : 'one move after a nim-sum of 0';
  return `An MLP that reads ${input}. It was told the winning moves on ${examples}, each ${each}.`;
}

const mlpKind = (settings: z.ZodObject, schema: z.ZodType<MlpConfig>): Method<MlpConfig> => ({
  settings,
  parse: (given, source) => parseWith(schema, given, source),
  shapes: weightShapes,
  checkpointEvery: 500,
  trainer: mlpTrainer,
  source: async ({ config, weights }, name) => ({
    about: about(config),
    trainedHeaps: config.heaps,
    agent: async () => mlpAgent(await loadOps(), config, weights, name),
  }),
});

export const restorationKind = mlpKind(restorationSettings, restorationSchema);
export const imitationKind = mlpKind(imitationSettings, imitationSchema);
