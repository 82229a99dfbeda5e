import { nim, takeAtMost } from '../../../../src/game/rules.js';
import { parseWith } from '../../../../src/support/schema.js';
import type { Kind } from '../../method.js';
import { selfPlayTrainer } from '../../methods/self-play/self-play.js';
import { supervisedTrainer } from '../../methods/supervised/supervised.js';
import { probe } from '../../probe.js';
import { builtInCell, trainingBlueprint } from './code.js';
import {
  type RecurrentConfig,
  type SelfPlayConfig,
  type SupervisedConfig,
  selfPlaySchema,
  selfPlaySettings,
  supervisedSchema,
  supervisedSettings,
} from './config.js';
import { recurrentSource } from './source.js';
import { weightShapes } from './weights.js';

const recurrent: Pick<Kind<RecurrentConfig>, 'checkpointEvery' | 'shapes' | 'probe' | 'source'> = {
  checkpointEvery: 250,
  shapes: (config) => weightShapes(config, builtInCell(config.cell)),
  probe: async (ops, config, weights) => probe({ ...(await trainingBlueprint(ops, config)), weights }),
  source: recurrentSource,
};

export const supervisedKind: Kind<SupervisedConfig> = {
  ...recurrent,
  settings: supervisedSettings,
  parse: (settings, source) => parseWith(supervisedSchema, settings, source),
  trainer: async (ops, config, saved) => supervisedTrainer(await trainingBlueprint(ops, config), saved),
};

export const selfPlayKind: Kind<SelfPlayConfig> = {
  ...recurrent,
  settings: selfPlaySettings,
  parse: (settings, source) => parseWith(selfPlaySchema, settings, source),
  trainer: async (ops, config, saved) =>
    selfPlayTrainer(await trainingBlueprint(ops, config), config.maxTake ? takeAtMost(config.maxTake) : nim, saved),
};
