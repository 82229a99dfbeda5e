import { bitwise } from './bitwise/bitwise.js';
import { elman } from './cells/elman.js';
import { gru } from './cells/gru.js';
import { lstm } from './cells/lstm.js';
import { product } from './cells/product.js';
import { switchCell } from './cells/switch.js';
import { twoSwitches } from './cells/two-switches.js';
import type { Network } from './model.js';
import { recurrent } from './recurrent/recurrent.js';
import { unary } from './unary.js';

/** The values of `--cell`. */
export const CELLS = [gru, lstm, elman, product, switchCell, twoSwitches];

/** The values of `--network`. */
export const NETWORKS: Readonly<Record<string, Network>> = {
  recurrent: recurrent(CELLS),
  bitwise,
  unary,
};
