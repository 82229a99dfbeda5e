// Compiles the AssemblyScript kernels to WebAssembly with fixed-width SIMD, which gives the same bits on every engine.
import { existsSync, readFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

const flags = '-O3 --enable simd --runtime stub --noAssert --importMemory --noExportMemory --use abort= --debug';
const { error, stderr } = await asc.main(
  [
    'agents/learned/tensor/kernels/assembly/index.ts',
    '--outFile',
    'dist/agents/learned/tensor/kernels/kernels.wasm',
  ].concat(flags.split(' ')),
  {
    // A decorator on a function is not TypeScript, so the source writes it as a comment that the linter can read.
    readFile: (path) => (existsSync(path) ? readFileSync(path, 'utf8').replaceAll('// @inline', '@inline') : null),
  },
);
if (error) throw new Error(`the kernels do not compile:\n${stderr}`);
