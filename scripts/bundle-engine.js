// Bundles the built engine of the Python package into a folder that needs no npm. Usage: node scripts/bundle-engine.js DIR
// The folder has a checkout's layout, so the engine finds its files in the same way.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { licencesOf } from './licences.js';

const out = resolve(process.argv[2]);
process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const inputs = [];
async function bundle(options) {
  const common = { bundle: true, platform: 'node', minifyWhitespace: true, metafile: true, logLevel: 'error' };
  const { metafile } = await build({ ...common, absWorkingDir: process.cwd(), ...options });
  inputs.push(...Object.keys(metafile.inputs));
}

await bundle({
  entryPoints: ['dist/bridge/main.js'],
  outdir: join(out, 'dist/bridge'),
  format: 'esm',
  splitting: true,
  // The CommonJS packages require Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
});

// TensorFlow.js is required by name when a network is first played, so its parts stay packages.
for (const part of ['core', 'layers', 'backend-wasm']) {
  const name = `@tensorflow/tfjs-${part}`;
  await bundle({
    entryPoints: [fileURLToPath(import.meta.resolve(name))],
    outfile: join(out, 'node_modules', name, 'index.js'),
    external: ['@tensorflow/tfjs-core', 'node-fetch'],
  });
}
for (const file of ['tfjs-backend-wasm.wasm', 'tfjs-backend-wasm-simd.wasm']) {
  const name = '@tensorflow/tfjs-backend-wasm';
  cpSync(join('node_modules', name, 'dist', file), join(out, 'node_modules', name, file));
}
for (const path of [
  'agents/learned/built-in',
  'dist/agents/learned/tensor/kernels/kernels.wasm',
  'dist/agents/learned/tensor/chained-ops.cjs',
]) {
  cpSync(path, join(out, path), { recursive: true });
}

const { name, version, type, engines, imports } = JSON.parse(readFileSync('package.json', 'utf8'));
writeFileSync(join(out, 'package.json'), JSON.stringify({ name, version, type, engines, imports }, null, 2));
writeFileSync(join(out, 'LICENSES.txt'), licencesOf(inputs));
