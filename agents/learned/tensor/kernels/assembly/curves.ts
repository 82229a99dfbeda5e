// exp, sigmoid, tanh and log from exactly rounded operations, so that every engine gives the same bits.
import { add, mul, sub } from './lanes';

// V8 rebuilds a vector constant with four instructions at each use, but loads a variable with one.
export let ONE = f32x4.splat(0);
let LOG2_E = f32x4.splat(0);
let LOWEST = f32x4.splat(0);
let HIGHEST = f32x4.splat(0);
let ROUNDER = f32x4.splat(0);
let C1 = f32x4.splat(0);
let C2 = f32x4.splat(0);
let C3 = f32x4.splat(0);
let C4 = f32x4.splat(0);
let C5 = f32x4.splat(0);

export function prepareCurves(): void {
  ONE = f32x4.splat(1);
  LOG2_E = f32x4.splat(f32(Math.LOG2E));
  // Far enough from the ends of the range that products of results are not subnormal, which is slow on some processors.
  LOWEST = f32x4.splat(-60);
  HIGHEST = f32x4.splat(60);
  // Adding 1.5 * 2^23 rounds to a whole number, which lands in the low bits.
  ROUNDER = f32x4.splat(12582912);
  // The minimax polynomial for 2^x on [-1/2, 1/2] with constant term 1.
  C1 = f32x4.splat(0.693146978);
  C2 = f32x4.splat(0.240222421);
  C3 = f32x4.splat(0.0555073375);
  C4 = f32x4.splat(0.00967151297);
  C5 = f32x4.splat(0.00132647274);
}

/** The power of 2 that is `exp(x)`, clamped to between -60 and 60. */
// @inline
export function powerOfTwo(x: v128): v128 {
  return f32x4.pmin(f32x4.pmax(mul(x, LOG2_E), LOWEST), HIGHEST);
}

// @inline
export function exp2(power: v128): v128 {
  const rounded = add(power, ROUNDER);
  const rest = sub(power, sub(rounded, ROUNDER));
  const square = mul(rest, rest);
  const high = add(add(C2, mul(C3, rest)), mul(add(C4, mul(C5, rest)), square));
  const fraction = add(ONE, add(mul(C1, rest), mul(high, square)));
  return mul(fraction, i32x4.add(i32x4.shl(rounded, 23), ONE));
}

// @inline
export function exp(x: v128): v128 {
  return exp2(powerOfTwo(x));
}

// @inline
export function sigmoidOfExp(grown: v128): v128 {
  return f32x4.div(grown, add(grown, ONE));
}

/** `tanh(x)`, from `exp(2x)`. */
// @inline
export function tanhOfExp(grown: v128): v128 {
  return f32x4.div(sub(grown, ONE), add(grown, ONE));
}

// @inline
export function sigmoid(x: v128): v128 {
  return sigmoidOfExp(exp(x));
}

// @inline
export function tanh(x: v128): v128 {
  return tanhOfExp(exp(add(x, x)));
}

/** The derivative of the sigmoid, from its value. */
// @inline
export function sigmoidSlope(y: v128): v128 {
  return mul(y, sub(ONE, y));
}

/** The derivative of tanh, from its value. */
// @inline
export function tanhSlope(y: v128): v128 {
  return sub(ONE, mul(y, y));
}

/** `log(1 + x)` for x from 0 to 1, as the series of `2 atanh(x / (2 + x))`. */
export function log1p(x: f32): f64 {
  const ratio = f64(x) / (2 + f64(x));
  const square = ratio * ratio;
  const tail = 1.0 / 7 + square * (1.0 / 9 + square * (1.0 / 11 + square * (1.0 / 13)));
  return 2 * ratio * (1 + square * (1.0 / 3 + square * (1.0 / 5 + square * tail)));
}

/** For x of at least 1. */
export function log(x: f32): f64 {
  if (!(x < f32.MAX_VALUE)) return x;
  const bits = reinterpret<i32>(x);
  return f64((bits >> 23) - 127) * Math.LN2 + log1p(reinterpret<f32>((bits & 0x7fffff) | 0x3f800000) - 1);
}
