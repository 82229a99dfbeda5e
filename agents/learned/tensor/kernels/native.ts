// The kernels of native/, where they have been built. They give the bits of their WebAssembly twins.
import { createRequire } from 'node:module';
import { packageFile } from '../../../../src/io/files.js';

export interface Native {
  /** The floats in a vector: 4, 8 or 16. The processor can run the narrower ones too. */
  readonly lanes: number;
  run(lanes: number, kernel: number, ...args: (Float32Array | Int32Array | number)[]): void;
}

/** In the order of their numbers. */
const KERNELS = [
  'dense',
  'denseInputGradient',
  'denseWeightGradient',
  'scan',
  'scanGradient',
  'adam',
  'reluGradient',
  'addRows',
];

/** -1 for a call that has no native twin. A scan's cell is fourth from the end, and 0 and 2 have no matrix product. */
export function nativeNumber(kernel: string, args: readonly unknown[]): number {
  const cell = kernel === 'scan' || kernel === 'scanGradient' ? args[args.length - 4] : undefined;
  return cell === 0 || cell === 2 ? -1 : KERNELS.indexOf(kernel);
}

/** Null if they were not built, or were built for another machine that shares this folder. */
export function loadNative(): Native | null {
  try {
    const { lanes, run } = createRequire(import.meta.url)(packageFile('native/kernels.node'));
    return { lanes, run };
  } catch {
    return null;
  }
}
