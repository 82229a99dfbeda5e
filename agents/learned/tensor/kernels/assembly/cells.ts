// One step of one sequence, for each cell. `u` is the width of the units in bytes.
//
// Forward, `gates` arrives holding the affine map of the state, and leaves holding what the backward step needs.
// `next` may be `state`. Backward, `d` arrives as the gradient of the next state and leaves as that of the state,
// less the part through the affine map, whose gradient goes to `dMap`. The token's gradient is added to `dToken`.
import { exp2, ONE, powerOfTwo, sigmoid, sigmoidOfExp, sigmoidSlope, tanh, tanhOfExp, tanhSlope } from './curves';
import { add, addTo, get, mul, put, sub, zero } from './lanes';

// @inline
function gate(gates: usize, token: usize, j: usize): v128 {
  return add(get(gates + j), get(token + j));
}

// @inline
function passBack(dMap: usize, dToken: usize, j: usize, gradient: v128, room: usize): void {
  put(dMap + j, gradient, room);
  addTo(dToken + j, gradient, room);
}

/** The bytes from `j` to `end`. A cell with `whole` vectors gets code of its own, in which no store is tested. */
// @inline
function roomAt(j: usize, end: usize, whole: bool): usize {
  return whole ? 16 : end - j;
}

/** Keeps the reset gate, the update gate, the state's part of the fresh value, and the fresh value. */
export function gruStep(next: usize, state: usize, token: usize, gates: usize, u: usize): void {
  if ((u & 15) === 0) gruForward(next, state, token, gates, u, true);
  else gruForward(next, state, token, gates, u, false);
}

export function gruBack(d: usize, dMap: usize, dToken: usize, state: usize, gates: usize, u: usize): void {
  if ((u & 15) === 0) gruBackward(d, dMap, dToken, state, gates, u, true);
  else gruBackward(d, dMap, dToken, state, gates, u, false);
}

// @inline
function gruForward(next: usize, state: usize, token: usize, gates: usize, u: usize, whole: bool): void {
  // Short loops overlap better in the processor than one long chain.
  const fresh = gates + 3 * u;
  for (let j: usize = 0; j < 2 * u; j += 16) put(gates + j, powerOfTwo(gate(gates, token, j)), roomAt(j, 2 * u, whole));
  for (let j: usize = 0; j < 2 * u; j += 16) put(gates + j, exp2(get(gates + j)), roomAt(j, 2 * u, whole));
  for (let j: usize = 0; j < 2 * u; j += 16) put(gates + j, sigmoidOfExp(get(gates + j)), roomAt(j, 2 * u, whole));
  for (let j: usize = 0; j < u; j += 16) {
    const x = add(get(token + 2 * u + j), mul(get(gates + j), get(gates + 2 * u + j)));
    put(fresh + j, powerOfTwo(add(x, x)), roomAt(j, u, whole));
  }
  for (let j: usize = 0; j < u; j += 16) put(fresh + j, exp2(get(fresh + j)), roomAt(j, u, whole));
  for (let j: usize = 0; j < u; j += 16) {
    const value = tanhOfExp(get(fresh + j));
    put(fresh + j, value, roomAt(j, u, whole));
    put(next + j, add(value, mul(get(gates + u + j), sub(get(state + j), value))), roomAt(j, u, whole));
  }
}

// @inline
function gruBackward(d: usize, dMap: usize, dToken: usize, state: usize, gates: usize, u: usize, whole: bool): void {
  for (let j: usize = 0; j < u; j += 16) {
    const room = roomAt(j, u, whole);
    const dNext = get(d + j);
    const reset = get(gates + j);
    const update = get(gates + u + j);
    const fresh = get(gates + 3 * u + j);
    const dFresh = mul(mul(dNext, sub(ONE, update)), tanhSlope(fresh));
    passBack(dMap, dToken, j, mul(mul(dFresh, get(gates + 2 * u + j)), sigmoidSlope(reset)), room);
    passBack(dMap, dToken, u + j, mul(mul(dNext, sub(get(state + j), fresh)), sigmoidSlope(update)), room);
    put(dMap + 2 * u + j, mul(dFresh, reset), room);
    addTo(dToken + 2 * u + j, dFresh, room);
    put(d + j, mul(dNext, update), room);
  }
}

/** Keeps the input gate, the forget gate, the fresh value, the output gate, and tanh of the new memory. */
export function lstmStep(next: usize, state: usize, token: usize, gates: usize, u: usize): void {
  for (let j: usize = 0; j < 2 * u; j += 16) put(gates + j, sigmoid(gate(gates, token, j)), 2 * u - j);
  for (let j: usize = 0; j < u; j += 16) {
    put(gates + 2 * u + j, tanh(gate(gates, token, 2 * u + j)), u - j);
    put(gates + 3 * u + j, sigmoid(gate(gates, token, 3 * u + j)), u - j);
  }
  for (let j: usize = 0; j < u; j += 16) {
    const kept = add(mul(get(gates + u + j), get(state + u + j)), mul(get(gates + j), get(gates + 2 * u + j)));
    const shown = tanh(kept);
    put(gates + 4 * u + j, shown, u - j);
    put(next + j, mul(get(gates + 3 * u + j), shown), u - j);
    put(next + u + j, kept, u - j);
  }
}

export function lstmBack(d: usize, dMap: usize, dToken: usize, state: usize, gates: usize, u: usize): void {
  for (let j: usize = 0; j < u; j += 16) {
    const room = u - j;
    const dHidden = get(d + j);
    const input = get(gates + j);
    const forget = get(gates + u + j);
    const fresh = get(gates + 2 * u + j);
    const output = get(gates + 3 * u + j);
    const shown = get(gates + 4 * u + j);
    const dKept = add(get(d + u + j), mul(mul(dHidden, output), tanhSlope(shown)));
    passBack(dMap, dToken, j, mul(mul(dKept, fresh), sigmoidSlope(input)), room);
    passBack(dMap, dToken, u + j, mul(mul(dKept, get(state + u + j)), sigmoidSlope(forget)), room);
    passBack(dMap, dToken, 2 * u + j, mul(mul(dKept, input), tanhSlope(fresh)), room);
    passBack(dMap, dToken, 3 * u + j, mul(mul(dHidden, shown), sigmoidSlope(output)), room);
    put(d + j, zero(), room);
    put(d + u + j, mul(dKept, forget), room);
  }
}

/** Keeps the new state, as it is before any noise. */
export function elmanStep(next: usize, token: usize, gates: usize, u: usize): void {
  for (let j: usize = 0; j < u; j += 16) {
    const value = tanh(gate(gates, token, j));
    put(gates + j, value, u - j);
    put(next + j, value, u - j);
  }
}

export function elmanBack(d: usize, dMap: usize, dToken: usize, gates: usize, u: usize): void {
  for (let j: usize = 0; j < u; j += 16) {
    passBack(dMap, dToken, j, mul(get(d + j), tanhSlope(get(gates + j))), u - j);
    put(d + j, zero(), u - j);
  }
}

// @inline
export function productStep(next: usize, state: usize, token: usize, u: usize): void {
  for (let j: usize = 0; j < u; j += 16) put(next + j, mul(get(state + j), get(token + j)), u - j);
}

export function productBack(d: usize, dToken: usize, state: usize, token: usize, u: usize): void {
  for (let j: usize = 0; j < u; j += 16) {
    const dNext = get(d + j);
    addTo(dToken + j, mul(dNext, get(state + j)), u - j);
    put(d + j, mul(dNext, get(token + j)), u - j);
  }
}

/** The token holds the chances of keep, flip, set and reset. */
// @inline
export function switchStep(next: usize, state: usize, token: usize, u: usize): void {
  for (let j: usize = 0; j < u; j += 16) {
    const kept = mul(sub(get(token + j), get(token + u + j)), get(state + j));
    put(next + j, add(kept, sub(get(token + 2 * u + j), get(token + 3 * u + j))), u - j);
  }
}

export function switchBack(d: usize, dToken: usize, state: usize, token: usize, u: usize): void {
  for (let j: usize = 0; j < u; j += 16) {
    const room = u - j;
    const dNext = get(d + j);
    const dKeep = mul(dNext, get(state + j));
    addTo(dToken + j, dKeep, room);
    addTo(dToken + u + j, f32x4.neg(dKeep), room);
    addTo(dToken + 2 * u + j, dNext, room);
    addTo(dToken + 3 * u + j, f32x4.neg(dNext), room);
    put(d + j, mul(dNext, sub(get(token + j), get(token + u + j))), room);
  }
}
