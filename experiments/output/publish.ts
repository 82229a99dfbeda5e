import { join } from 'node:path';
import { writeStored } from '../../src/io/files.js';
import { type Diagram, type Figure, writeFigure } from './figure.js';
import { type Html, html } from './html.js';
import { type Datum, makeCsv, makeLatex, makeMarkdown, type Table, tableHtml, tableOf } from './table.js';

/**
 * Writes the parts of a page that lies in `root` as files under `folder` (such as `figures/`), and gives their markup,
 * which links to those. `name` tells this report's LaTeX labels from those of another in the same paper.
 * A second part of one name is numbered, as `accuracy-2`.
 */
export function publisher(root: string, name: string, folder = '') {
  const write = (file: string, text: string) => writeStored(join(root, folder, file), text);
  const label = name.replace(/[^\p{L}\p{N}]+/gu, '-').replace(/[^\w-]/gu, (mark) => `u${mark.codePointAt(0)}`);
  const names: string[] = [];
  function numbered(stem: string): string {
    const earlier = names.filter((other) => other === stem).length;
    names.push(stem);
    return earlier === 0 ? stem : `${stem}-${earlier + 1}`;
  }
  return {
    /** `data` is a form better suited to programs, for the CSV file. */
    table(stem: string, table: Table, { data, cards }: { data?: readonly Datum[]; cards?: boolean } = {}): Html {
      const file = numbered(stem);
      write(`${file}.md`, makeMarkdown(table));
      write(`${file}.csv`, makeCsv(data ? tableOf(file, data) : table));
      write(`${file}.tex`, makeLatex(table, `${label}-${file}`));
      return tableHtml(table, { cards, files: folder + file });
    },
    csv(file: string, data: readonly Datum[]): Html {
      write(`${file}.csv`, makeCsv(tableOf(file, data)));
      return html`<a href="${folder}${file}.csv">${file}.csv</a>`;
    },
    /** One at a time, since drawing takes much memory. */
    async figures(...figures: readonly (Figure | Diagram | null)[]): Promise<Html[]> {
      const shown = [];
      for (const figure of figures) {
        if (figure)
          shown.push(await writeFigure(join(root, folder), { ...figure, name: numbered(figure.name) }, folder));
      }
      return shown;
    },
  };
}
