// A cell over whole sequences. Sequences are independent, so a block of them runs to its end while it is in cache.
import {
  elmanBack,
  elmanStep,
  gruBack,
  gruStep,
  lstmBack,
  lstmStep,
  productBack,
  productStep,
  switchBack,
  switchStep,
} from './cells';
import { allocate, release } from './host';
import { addRow, copyRow } from './lanes';
import { addRows } from './layers';
import { addTransposedProduct, multiply, ROWS } from './matmul';
import { allocateStrips, pack, packTransposed } from './pack';

// A cell's code is its number of gates, each an affine map of the state. The switch cell has none either.
const PRODUCT: usize = 0;
const ELMAN: usize = 1;
const SWITCH: usize = 2;
const GRU: usize = 3;
const LSTM: usize = 4;

// @inline
function gatesOf(cell: usize): usize {
  return cell === SWITCH ? 0 : cell;
}

/** The floats that one step of one sequence keeps for the backward pass. */
export function keptSize(cell: usize, units: usize): usize {
  return (cell >= GRU ? cell + 1 : gatesOf(cell)) * units;
}

/** Writes the last state to `last`. `states` and `kept` get every step's, and like `noise` may be null. */
export function scan(
  last: usize,
  states: usize,
  kept: usize,
  start: usize,
  table: usize,
  ids: usize,
  noise: usize,
  weight: usize,
  bias: usize,
  cell: usize,
  steps: usize,
  batch: usize,
  units: usize,
): void {
  const u = units << 2;
  const width = cell === LSTM ? 2 * u : u;
  const mapWidth = gatesOf(cell) * u;
  const tokenWidth = cell === SWITCH ? 4 * u : max(mapWidth, u);
  const keptWidth = keptSize(cell, units) << 2;
  const strips = allocateStrips(units, mapWidth);
  const scratch = allocate(ROWS * keptWidth);
  pack(strips, weight, mapWidth, units, mapWidth);
  for (let first: usize = 0; first < batch; first += ROWS) {
    const rows = min(ROWS, batch - first);
    let before = start + first * width;
    for (let t: usize = 0; t < steps; t++) {
      const at = t * batch + first;
      const after = states ? states + at * width : last + first * width;
      const gates = kept ? kept + at * keptWidth : scratch;
      if (mapWidth > 0) multiply(gates, keptWidth, bias, 0, before, width, strips, rows, units, mapWidth, false);
      for (let i: usize = 0; i < rows; i++) {
        const id = load<i32>(ids + ((at + i) << 2));
        const state = before + i * width;
        const next = after + i * width;
        if (id < 0) {
          if (next !== state) copyRow(next, state, width);
          continue;
        }
        const token = table + usize(id) * tokenWidth;
        if (cell === PRODUCT) productStep(next, state, token, u);
        else if (cell === SWITCH) switchStep(next, state, token, u);
        else if (cell === GRU) gruStep(next, state, token, gates + i * keptWidth, u);
        else if (cell === ELMAN) elmanStep(next, token, gates + i * keptWidth, u);
        else lstmStep(next, state, token, gates + i * keptWidth, u);
        if (noise) addRow(next, noise + (at + i) * width, width);
      }
      before = after;
    }
    if (last && before !== last + first * width) memory.copy(last + first * width, before, rows * width);
  }
  release(scratch);
  release(strips);
}

/** Adds to four cleared gradients. `dy` is the gradient of every state if `all`, and otherwise of the last. */
export function scanGradient(
  dStart: usize,
  dTable: usize,
  dWeight: usize,
  dBias: usize,
  dy: usize,
  all: bool,
  states: usize,
  kept: usize,
  start: usize,
  table: usize,
  ids: usize,
  weight: usize,
  cell: usize,
  steps: usize,
  batch: usize,
  units: usize,
): void {
  const u = units << 2;
  const width = cell === LSTM ? 2 * u : u;
  const mapWidth = gatesOf(cell) * u;
  const tokenWidth = cell === SWITCH ? 4 * u : max(mapWidth, u);
  const keptWidth = keptSize(cell, units) << 2;
  const strips = allocateStrips(mapWidth >> 2, u);
  const dMaps = allocate(ROWS * mapWidth);
  packTransposed(strips, weight, mapWidth, mapWidth >> 2, u);
  if (!all) memory.copy(dStart, dy, batch * width);
  for (let first: usize = 0; first < batch; first += ROWS) {
    const rows = min(ROWS, batch - first);
    const dStates = dStart + first * width;
    for (let t = steps; t > 0; t--) {
      const at = (t - 1) * batch + first;
      const before = t === 1 ? start + first * width : states + (at - batch) * width;
      if (all) addRow(dStates, dy + at * width, rows * width);
      for (let i: usize = 0; i < rows; i++) {
        const id = load<i32>(ids + ((at + i) << 2));
        const dMap = dMaps + i * mapWidth;
        if (id < 0) {
          if (mapWidth > 0) memory.fill(dMap, 0, mapWidth);
          continue;
        }
        const d = dStates + i * width;
        const state = before + i * width;
        const gates = kept + (at + i) * keptWidth;
        const token = usize(id) * tokenWidth;
        if (cell === PRODUCT) productBack(d, dTable + token, state, table + token, u);
        else if (cell === SWITCH) switchBack(d, dTable + token, state, table + token, u);
        else if (cell === GRU) gruBack(d, dMap, dTable + token, state, gates, u);
        else if (cell === ELMAN) elmanBack(d, dMap, dTable + token, gates, u);
        else lstmBack(d, dMap, dTable + token, state, gates, u);
      }
      if (mapWidth === 0) continue;
      addRows(dBias, dMaps, rows, mapWidth >> 2);
      addTransposedProduct(dWeight, before, width, dMaps, mapWidth, units, rows, mapWidth);
      multiply(dStates, width, dStates, width, dMaps, mapWidth, strips, rows, mapWidth >> 2, u, false);
    }
  }
  release(dMaps);
  release(strips);
}
