import type { Kind } from './method.js';
import { imitationKind, restorationKind } from './models/mlp/kinds.js';
import { selfPlayKind, supervisedKind } from './models/recurrent/kinds.js';

/** The training methods by name. */
export const KINDS: Readonly<Record<string, Kind>> = {
  supervised: supervisedKind,
  'self-play': selfPlayKind,
  restoration: restorationKind,
  imitation: imitationKind,
};
