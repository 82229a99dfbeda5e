import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { scratch } from '../../helpers.js';
import { findProgram } from './browser.js';

/** Sets LaTeX in a plain article. `faults` are errors, and whatever ran off the page or was left out. */
export async function compile(body, classOptions = '') {
  const [pdflatex, pdftotext] = [await findProgram('pdflatex'), await findProgram('pdftotext')];
  const cwd = scratch();
  const preamble = `\\documentclass[${classOptions}]{article}\\usepackage{booktabs,graphicx,longtable,tabularx,amsmath}`;
  writeFileSync(join(cwd, 'paper.tex'), `${preamble}\n\\begin{document}\n${body}\n\\end{document}\n`);
  const run = await execa(pdflatex, ['-interaction=nonstopmode', '-no-shell-escape', 'paper.tex'], {
    cwd,
    reject: false,
  });
  const log = readFileSync(join(cwd, 'paper.log'), 'latin1');
  const faults = log.match(/^(!|Overfull|Missing character|LaTeX Warning: Float too large).*/gm) ?? [];
  const text = run.failed ? '' : (await execa(pdftotext, ['-layout', 'paper.pdf', '-'], { cwd })).stdout;
  return { faults, text };
}

/** Every `.tex` file under `folder` has a caption and a label, compiles and fits. Call it last: it may skip the test. */
export async function expectTablesCompile(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.tex'));
  const tables = files.map((file) => readFileSync(join(folder, file), 'utf8'));
  expect(tables).not.toEqual([]);
  for (const table of tables) expect(table).toMatch(/\\caption\{.+\}\\label\{tab:[\w-]+\}/);
  expect((await compile(tables.join('\n'))).faults).toEqual([]);
}
