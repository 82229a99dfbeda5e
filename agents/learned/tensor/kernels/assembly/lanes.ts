// Four floats at a time. Addresses, widths and strides are in bytes throughout the kernels.
// A row's last load may read past its end; `put` and `within` drop those lanes.

// @inline
export function get(address: usize): v128 {
  return v128.load(address);
}

/** Stores the lanes that fit in `room` bytes, which is at least 4. */
// @inline
export function put(address: usize, value: v128, room: usize): void {
  if (room >= 16) v128.store(address, value);
  else {
    v128.store_lane<f32>(address, value, 0);
    if (room >= 8) v128.store_lane<f32>(address, value, 1, 4);
    if (room >= 12) v128.store_lane<f32>(address, value, 2, 8);
  }
}

// @inline
export function addTo(address: usize, value: v128, room: usize): void {
  put(address, add(get(address), value), room);
}

/** All ones in the lanes that fit in `room` bytes. */
// @inline
export function inside(room: usize): v128 {
  return i32x4.lt_s(i32x4(0, 4, 8, 12), i32x4.splat(i32(room)));
}

/** Zeroes the lanes that do not fit in `room` bytes. */
// @inline
export function within(value: v128, room: usize): v128 {
  return room >= 16 ? value : v128.and(value, inside(room));
}

// @inline
export function zero(): v128 {
  return f32x4.splat(0);
}

// @inline
export function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}

// @inline
export function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}

// @inline
export function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}

/** Keeps a NaN, so that a diverged run shows. */
// @inline
export function relu(x: v128): v128 {
  return f32x4.pmax(x, zero());
}

// @inline
export function finish(sum: v128, rectify: bool): v128 {
  return rectify ? relu(sum) : sum;
}

/** `gradient` where a ReLU's `output` is positive, and 0 elsewhere. */
// @inline
export function throughRelu(gradient: v128, output: v128): v128 {
  return v128.and(gradient, f32x4.gt(output, zero()));
}

// @inline
export function total(x: v128): f32 {
  return f32x4.extract_lane(x, 0) + f32x4.extract_lane(x, 1) + (f32x4.extract_lane(x, 2) + f32x4.extract_lane(x, 3));
}

// @inline
export function addRow(to: usize, from: usize, width: usize): void {
  for (let j: usize = 0; j < width; j += 16) addTo(to + j, get(from + j), width - j);
}

/** For a short row this is faster than `memory.copy`, which calls out of WebAssembly. */
// @inline
export function copyRow(to: usize, from: usize, width: usize): void {
  for (let j: usize = 0; j < width; j += 16) put(to + j, get(from + j), width - j);
}
