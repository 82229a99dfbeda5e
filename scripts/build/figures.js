// Ships the little that figures use of three large packages: two font faces, and the PDF writer as one file.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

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

const folders = new Set(
  Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
);
const notices = [...folders].sort().map((folder) => {
  const { name, version, license, author } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  const heading = `${name} ${version} (${license ?? 'see below'})${author ? `, by ${author.name ?? author}` : ''}`;
  return [heading, ...texts.map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim())].join('\n\n');
});
writeFileSync('dist/experiments/output/pdf.LICENSE.txt', `${notices.join('\n\n---\n\n')}\n`);
