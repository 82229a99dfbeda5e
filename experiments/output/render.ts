// The only file that imports vega and resvg, which take a second to load. `figure.ts` imports it when it first draws.
import { crc32 } from 'node:zlib';
import { Resvg } from '@resvg/resvg-js';
import * as vega from 'vega';
import { compile, type TopLevelSpec } from 'vega-lite';
import { packageFile } from '../../src/io/files.js';
import { remembered } from '../../src/support/remembered.js';
import { html } from './html.js';
import { FONT, THEME } from './theme.js';

/** The regular and the bold face, which the build copies there. */
export const FONT_FILES = ['DejaVuSans', 'DejaVuSans-Bold'].map((name) => packageFile('dist/fonts', `${name}.ttf`));

// With the system's fonts left out, every machine draws the same pixels.
const font = {
  fontFiles: FONT_FILES,
  loadSystemFonts: false,
  defaultFontFamily: FONT,
};

const widthBetweenBars = remembered((text: string) => {
  const svg = html`<svg xmlns="http://www.w3.org/2000/svg"><text font-size="100">|${text}|</text></svg>`;
  return (new Resvg(svg.markup, { font }).getBBox()?.width ?? 0) / 100;
});

/** In units of the font size. */
const letterWidth = (letter: string) => widthBetweenBars(letter) - widthBetweenBars('');

/** Text that is longer than its `limit` is cut to that. */
function textWidth(item: { fontSize?: number; fontWeight?: string; limit?: number }, text: unknown): number {
  const width = [...String(text ?? '')].reduce((sum, letter) => sum + letterWidth(letter), 0);
  const whole = width * (item.fontSize ?? 11) * (item.fontWeight === 'bold' ? 1.15 : 1);
  return item.limit ? Math.min(whole, item.limit) : whole;
}

// Without a canvas vega guesses a third too much for the width of text, which leaves gaps and cuts labels short.
(vega as unknown as { textMetrics: { width: typeof textWidth } }).textMetrics.width = textWidth;

export async function renderSvg(spec: TopLevelSpec): Promise<string> {
  const failures: unknown[] = [];
  // Vega logs an error and goes on to draw what it can, which could be a figure with a series missing.
  const logger = vega.logger(vega.Error, undefined, (_method, _level, args) => void failures.push(...args));
  const view = new vega.View(vega.parse(compile(spec, { config: THEME }).spec), { renderer: 'none', logger });
  const svg = await view.toSVG();
  view.finalize();
  if (failures.length > 0) throw new Error(`cannot draw a figure: ${failures.join(' ')}`);
  return svg;
}

/** The signature and the header chunk, which must come first. */
const PNG_HEAD = 33;

export function renderPng(svg: string, notes: Readonly<Record<string, string>>): Uint8Array {
  const png = new Resvg(svg, { font, fitTo: { mode: 'zoom', value: 2 } }).render().asPng();
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const chunks = Object.entries(notes).flatMap(([key, text]) => {
    // Uncompressed UTF-8, in no stated language.
    const chunk = Buffer.from(`iTXt${key}\0\0\0\0\0${text}`);
    return [word(chunk.length - 4), chunk, word(crc32(chunk))];
  });
  return Buffer.concat([png.subarray(0, PNG_HEAD), ...chunks, png.subarray(PNG_HEAD)]);
}
