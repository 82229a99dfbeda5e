// Bundles the scripts of the pages from the same source that the commands run.
import { appendFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licencesOf } from '../licences.js';

const { metafile } = await build({
  entryPoints: ['experiments/reproduce/step-through/browser.ts', 'experiments/compare/play/browser.ts'],
  outdir: 'dist',
  outbase: '.',
  entryNames: '[dir]/bundle',
  bundle: true,
  minify: true,
  metafile: true,
  format: 'iife',
  target: 'es2023',
});

// A page is passed around alone, so it carries the licences of the libraries in its script.
for (const [file, { inputs }] of Object.entries(metafile.outputs)) {
  appendFileSync(file, `/*\n${licencesOf(Object.keys(inputs)).replaceAll('*/', '* /')}*/\n`);
}
