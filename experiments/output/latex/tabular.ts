// A table that fits the page of a plain article. Its cells wrap; if it is still too wide its columns are dealt
// into parts, one below the other; and if it is too tall for a float it runs over pages.
import { type Typeset, typeset } from './text.js';

/** The line of an article of 10 to 12 points, in em of `\small` and of `\footnotesize`, and the gap between columns. */
const [SMALL_LINE, LINE, GAP] = [35, 38.5, 0.8];
/** The lines of text that a float has room for, with its caption. */
const FLOAT_LINES = 42;

interface Column {
  readonly cells: readonly Typeset[];
  readonly numeric: boolean;
  /** In em: the least that it can be read at, what its body takes unwrapped, and what it takes with its heading. */
  readonly least: number;
  readonly body: number;
  readonly whole: number;
}

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);
const most = (values: readonly number[]) => values.reduce((top, value) => Math.max(top, value), 0);
const span = (widths: readonly number[]) => sum(widths) + GAP * (widths.length - 1);

function columnOf(texts: readonly string[]): Column {
  const cells = texts.map(typeset);
  const body = most(cells.slice(1).map(({ width }) => width));
  const least = Math.max(most(cells.map((cell) => cell.least)), Math.min(body / 2.5, 9));
  const numeric = texts.slice(1).every((text) => /^[-−–<>]?[\d,./e-]*%?†?$/.test(text));
  return { cells, numeric, least, body: Math.max(least, body), whole: Math.max(body, cells[0].width) };
}

/** The columns in as few parts of like size as fit the line. Each part starts with the `keys` that name the rows. */
function partsOf(columns: readonly Column[], keys: number): Column[][] {
  const rest = columns.slice(keys);
  for (let count = 1; ; count++) {
    const cut = (part: number) => Math.ceil((part * rest.length) / count);
    const parts = Array.from({ length: count }, (_, i) => [
      ...columns.slice(0, keys),
      ...rest.slice(cut(i), cut(i + 1)),
    ]);
    if (count >= rest.length || parts.every((part) => span(part.map(({ least }) => least)) <= LINE)) return parts;
  }
}

/** Spare room goes to the narrowest columns first: to unwrap their bodies, and then their headings. */
function widthsOf(columns: readonly Column[]): number[] {
  let widths = columns.map(({ least }) => least);
  for (const wanted of ['body', 'whole'] as const) {
    for (let level = 0; level < LINE; level += 0.1) {
      const wider = columns.map((column, i) => Math.max(widths[i], Math.min(column[wanted], level)));
      if (span(wider) > LINE) return widths;
      widths = wider;
    }
  }
  return widths;
}

function layOut(columns: readonly Column[]) {
  const widths = widthsOf(columns);
  const kinds = columns.map(({ numeric, whole }, i) => {
    if (widths[i] >= whole) return numeric ? 'r' : 'l';
    return `>{\\ragged${numeric ? 'left' : 'right'}\\arraybackslash}p{${widths[i].toFixed(1)}em}`;
  });
  // Ragged lines are about four fifths full.
  const heights = columns[0].cells.map((_, row) =>
    most(
      columns.map(({ cells }, i) =>
        cells[row].width <= widths[i] ? 1 : Math.ceil(cells[row].width / widths[i] / 0.8),
      ),
    ),
  );
  const [head, ...rows] = heights.map((_, row) => `${columns.map(({ cells }) => cells[row].latex).join(' & ')} \\\\`);
  // Rows of several lines would run into each other.
  const spaced = most(heights.slice(1)) > 1;
  return {
    kinds: kinds.join(''),
    head: ['\\toprule', head, '\\midrule'],
    rows: spaced ? rows.map((row, i) => (i < rows.length - 1 ? `${row} \\addlinespace[3pt]` : row)) : rows,
    lines: sum(heights) + (spaced ? rows.length / 3 : 0) + 3,
  };
}

/** `grid` is the heading and then the rows. */
export function tabular(caption: string, label: string, grid: readonly (readonly string[])[]): string {
  const columns = grid[0].map((_, i) => columnOf(grid.map((row) => row[i] ?? '')));
  const namesRows = (count: number) => new Set(grid.map((row) => String(row.slice(0, count)))).size === grid.length;
  const keys = [1, 2, 3].find((count) => count < columns.length && namesRows(count)) ?? 1;
  const parts = partsOf(columns, keys).map(layOut);
  const roomy = span(columns.map(({ whole }) => whole + GAP)) <= SMALL_LINE;
  const style = `${roomy ? '\\small' : '\\footnotesize'}\\setlength{\\tabcolsep}{${roomy ? GAP : GAP / 2}em}`;
  const title = typeset(caption);
  const captioned = `\\caption{${title.latex}}\\label{tab:${label}}`;
  if (sum(parts.map(({ lines }) => lines)) + title.width / 25 <= FLOAT_LINES) {
    const [kind, opening] = roomy ? ['tabular', '{@{}'] : ['tabular*', '{\\linewidth}{@{\\extracolsep{\\fill}}'];
    const set = parts.map(({ kinds, head, rows }) =>
      [`\\begin{${kind}}${opening}${kinds}@{}}`, ...head, ...rows, '\\bottomrule', `\\end{${kind}}`].join('\n'),
    );
    const body = set.join('\\par\\bigskip\n');
    return ['\\begin{table}[htbp]', '\\centering', captioned, `\\medskip${style}`, body, '\\end{table}\n'].join('\n');
  }
  const continued = '\\caption[]{continued}\\\\';
  const set = parts.map(({ kinds, head, rows }, i) =>
    [
      `\\begin{longtable}{@{}${kinds}@{}}`,
      ...[i === 0 ? `${captioned}\\\\` : continued, ...head, '\\endfirsthead'],
      ...[continued, ...head, '\\endhead', '\\bottomrule', '\\endfoot'],
      ...rows,
      '\\end{longtable}',
    ].join('\n'),
  );
  const body = set.join('\n\\addtocounter{table}{-1}\n');
  return `\\begingroup${style}\\setlength{\\LTcapwidth}{\\linewidth}\n${body}\n\\endgroup\n`;
}
