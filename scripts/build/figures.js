// Ships the little that figures use of three large packages: two font faces, and the PDF writer as one file.
import { cpSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licencesOf } from '../licences.js';

for (const file of ['ttf/DejaVuSans.ttf', 'ttf/DejaVuSans-Bold.ttf', 'LICENSE']) {
  cpSync(`node_modules/dejavu-fonts-ttf/${file}`, `dist/fonts/${file.replace('ttf/', '')}`);
}

const { metafile } = await build({
  entryPoints: ['experiments/output/pdf.ts'],
  outfile: 'dist/experiments/output/pdf.js',
  bundle: true,
  minify: true,
  metafile: true,
  platform: 'node',
  // Under this condition the libraries hold their Unicode tables in code, not in files beside it.
  conditions: ['browser', 'module'],
  format: 'esm',
  target: 'es2023',
  banner: { js: '// The licences of the libraries in this file are in pdf.LICENSE.txt.' },
});

writeFileSync('dist/experiments/output/pdf.LICENSE.txt', licencesOf(Object.keys(metafile.inputs)));
