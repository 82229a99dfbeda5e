// State diagrams, laid out by Graphviz.
import { Graphviz } from '@hpcc-js/wasm-graphviz';
import { html, trusted } from './html.js';
import { cellText } from './table.js';
import { FONT, FONTS } from './theme.js';

/** Labels are lists of lines, and never a user's text. */
export interface Graph {
  /** May be a user's text. */
  readonly title: string;
  readonly start: number;
  readonly states: readonly { readonly label: readonly string[]; readonly fill: string }[];
  readonly edges: readonly { readonly from: number; readonly to: number; readonly label: readonly string[] }[];
}

const [TITLE_ROOM, MARGIN, LETTER, MOST_ZOOM] = [22, 8, 7.6, 1.25];
/** The width that a graph's title needs. */
const LEAST_SHARE = 300;

function dotOf({ start, states, edges }: Graph, direction: string): string {
  const text = (lines: readonly string[]) => `"${lines.map((line) => ` ${line} `).join('\\n')}"`;
  return `digraph {
graph [rankdir=${direction}, bgcolor=transparent, nodesep=0.4, ranksep=0.3]
node [fontname="${FONT}", fontsize=12, shape=box, style="rounded,filled", margin="0.04,0.05", color="#222222"]
edge [fontname="${FONT}", fontsize=11, arrowsize=0.7, color="#555555"]
start [shape=point, width=0.07, fillcolor="#555555"]
start -> ${start}
${states.map(({ label, fill }, state) => `${state} [label=${text(label)}, fillcolor="${fill}"]`).join('\n')}
${edges.map(({ from, to, label }) => `${from} -> ${to} [label=${text(label)}]`).join('\n')}
}`;
}

function layOut(graphviz: Graphviz, graph: Graph, direction: string) {
  const svg = graphviz.dot(dotOf(graph, direction));
  const [width, height] = ['width', 'height'].map((side) => Number(svg.match(` ${side}="([\\d.]+)pt"`)?.[1]));
  const body = svg
    .slice(svg.indexOf('<g '), svg.lastIndexOf('</svg>'))
    .replace(/ (id|font-family|xml:space)="[^"]*"|<title>.*?<\/title>|<!--.*?-->\n/g, '');
  return { title: graph.title, width, height, body };
}

/** One SVG picture of `width` pixels. The graphs of a row stand side by side if they fit, or else one below another. */
export async function drawGraphs(rows: readonly (readonly Graph[])[], width: number): Promise<string> {
  const graphviz = await Graphviz.load();
  const room = width - 2 * MARGIN;
  function fitted(graph: Graph) {
    const [across, down] = ['LR', 'TB'].map((direction) => layOut(graphviz, graph, direction));
    return across.width <= Math.max(room, down.width) ? across : down;
  }
  const lines = rows
    .map((row) => row.map(fitted))
    .flatMap((row) =>
      row.every((graph) => Math.max(graph.width, LEAST_SHARE) <= room / row.length)
        ? [row]
        : row.map((graph) => [graph]),
    );
  let top = MARGIN;
  const drawn = lines.map((line) => {
    const [y, share] = [top, room / line.length];
    const scale = Math.min(MOST_ZOOM, ...line.map((graph) => share / graph.width));
    top += TITLE_ROOM + scale * Math.max(...line.map(({ height }) => height)) + 2 * MARGIN;
    return line.map(({ title, body }, i) => {
      const [letters, fits] = [[...cellText(title)], Math.floor(share / LETTER)];
      const shown = letters.length > fits ? `…${letters.slice(1 - fits).join('')}` : letters.join('');
      return html`<g transform="translate(${MARGIN + i * share} ${y})"><text y="14" font-size="12" font-weight="bold">${shown}</text>
<g transform="translate(0 ${TITLE_ROOM}) scale(${scale})">${trusted(body)}</g></g>\n`;
    });
  });
  const height = Math.ceil(top - MARGIN);
  return html`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONTS}">
<rect width="${width}" height="${height}" fill="white"/>\n${drawn}</svg>\n`.markup;
}
