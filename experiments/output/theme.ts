import type { Config } from 'vega-lite';

/** Okabe and Ito's palette, whose colours stay apart under the common kinds of colour blindness. */
export const COLOURS = {
  blue: '#0072b2',
  vermilion: '#d55e00',
  green: '#009e73',
  purple: '#cc79a7',
  orange: '#e69f00',
  sky: '#56b4e9',
  black: '#222222',
  grey: '#8c8c8c',
} as const;

export const FONT = 'DejaVu Sans';
/** A browser without the bundled font takes Verdana, which is about as wide. */
export const FONTS = `${FONT}, Verdana, sans-serif`;

const labels = { labelFontSize: 12, titleFontSize: 12, titleFontWeight: 'normal', labelLimit: 240 } as const;

export const THEME: Config = {
  font: FONTS,
  background: 'white',
  padding: 8,
  view: { stroke: null },
  range: { category: Object.values(COLOURS), heatmap: { scheme: 'blues' }, ramp: { scheme: 'blues' } },
  mark: { color: COLOURS.blue },
  line: { strokeWidth: 2 },
  point: { filled: true, size: 45, opacity: 1 },
  text: { fontSize: 12, color: COLOURS.black },
  axis: { ...labels, titlePadding: 8, gridColor: '#e8e8e8', domainColor: '#888888', tickColor: '#888888' },
  legend: { ...labels, orient: 'bottom', symbolOpacity: 1, symbolLimit: 0 },
  header: labels,
  title: { fontSize: 13, anchor: 'start' },
};
