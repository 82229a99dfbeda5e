// Bundles the scripts of the pages from the same source that the commands run.
import { build } from 'esbuild';

await build({
  entryPoints: ['experiments/reproduce/step-through/browser.ts'],
  outdir: 'dist',
  outbase: '.',
  entryNames: '[dir]/bundle',
  bundle: true,
  minify: true,
  format: 'iife',
  target: 'es2023',
});
