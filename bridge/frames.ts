// Binary frames on the two pipes from and to Python. python/nimgym/_frames.py is the other end, and has the layout.
import { readSync, writeSync } from 'node:fs';

export const KIND = { call: 0, result: 1, error: 2, ask: 3, progress: 4 } as const;

/** On POSIX the pipes have descriptors of their own, which nothing prints to and no child inherits. */
const [INPUT, OUTPUT] = process.platform === 'win32' ? [0, 1] : [3, 4];
const HEAD = 16;
/** Tells a frame from stray text, whose letters would otherwise be read as a length. */
const MARK = 0x9e3779b9;
const padded = (bytes: number) => (bytes + 7) & ~7;

/** What one frame carries: a JSON value, and arrays whose types and lengths both ends know. */
export interface Message {
  readonly value?: unknown;
  readonly arrays?: readonly ArrayBufferView[];
}

interface ArrayType<T> {
  new (buffer: ArrayBuffer, offset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

export type Frame = ReturnType<typeof receive>;

let input = Buffer.alloc(1 << 16);
let output = Buffer.alloc(1 << 16);

/** Blocks, which wakes sooner than the event loop would. Python never sends a frame before it has the last one's answer. */
export function receive() {
  let filled = 0;
  function fill(size: number): void {
    if (size > input.length) input = Buffer.concat([input], size);
    while (filled < size) {
      const count = readSync(INPUT, input, filled, input.length - filled, null);
      if (count === 0) process.exit(0);
      filled += count;
    }
  }
  fill(HEAD);
  const textBytes = input.readUInt32LE(8);
  let at = HEAD + padded(textBytes);
  fill(at + input.readUInt32LE(12));
  return {
    kind: input.readUInt32LE(0),
    /** The environment that it is meant for. */
    handle: input.readUInt32LE(4) >>> 1,
    /** Whether Python has used the reset that came with that environment's last step. */
    hasReset: (input[4] & 1) === 1,
    value: textBytes > 0 ? (JSON.parse(input.toString('utf8', HEAD, HEAD + textBytes)) as unknown) : undefined,
    /** The frame's next array. It is a view, which the next `receive` overwrites. */
    take<T>(type: ArrayType<T>, length: number): T {
      const array = new type(input.buffer, input.byteOffset + at, length);
      at += padded(length * type.BYTES_PER_ELEMENT);
      return array;
    },
  };
}

export function send(kind: number, { value, arrays = [] }: Message): void {
  const text = value === undefined ? '' : JSON.stringify(value);
  const textBytes = text === '' ? 0 : Buffer.byteLength(text);
  let at = HEAD + padded(textBytes);
  let size = at;
  for (const array of arrays) size += padded(array.byteLength);
  if (size > output.length) output = Buffer.alloc(size);
  output.writeUInt32LE(kind, 0);
  output.writeUInt32LE(MARK, 4);
  output.writeUInt32LE(textBytes, 8);
  output.writeUInt32LE(size - at, 12);
  if (textBytes > 0) output.write(text, HEAD);
  for (const { buffer, byteOffset, byteLength } of arrays) {
    output.set(new Uint8Array(buffer, byteOffset, byteLength), at);
    at += padded(byteLength);
  }
  for (let sent = 0; sent < size; ) sent += writeSync(OUTPUT, output, sent, size - sent);
}
