// Any text as LaTeX that pdflatex sets with no package, and how wide it will be.

const named = (marks: string, commands: string, write: (command: string) => string) =>
  [...marks].map((mark, i) => [mark, write(commands.split(' ')[i])] as const);
const maths = (command: string) => `$${command}$`;

const MARKS: ReadonlyMap<string, string> = new Map([
  ...[...'&%$#_{}'].map((mark) => [mark, `\\${mark}`] as const),
  // A row that begins with one of these three would be read as an argument of the line break before it.
  ...[...'[]*'].map((mark) => [mark, `{${mark}}`] as const),
  ...named('"`', '34 18', (code) => `\\texttt{\\char${code}}`),
  ['\u00a0', '~'],
  ...named('–—‘’“”', "-- --- ` ' `` ''", (ligature) => `{${ligature}}`),
  ...named(
    '\\~^<>|…ßæÆøØœŒłŁ',
    'textbackslash textasciitilde textasciicircum textless textgreater textbar dots ss ae AE o O oe OE l L',
    (name) => `\\${name}{}`,
  ),
  ...named(
    '→←≤≥≈≠±×·⊕†‡∞∈⌈⌉⌊⌋√',
    'to gets le ge approx ne pm times cdot oplus dagger ddagger infty in lceil rceil lfloor rfloor surd',
    (name) => maths(`\\${name}`),
  ),
  ...named(
    'αβγδεζηθικλμµνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ',
    'alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu mu nu xi pi rho sigma tau upsilon phi chi ' +
      'psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega',
    (name) => maths(`\\${name}`),
  ),
  ...named('−′⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉', "- ' ^0 ^1 ^2 ^3 ^4 ^5 ^6 ^7 ^8 ^9 _0 _1 _2 _3 _4 _5 _6 _7 _8 _9", maths),
]);

const ACCENTS: ReadonlyMap<string, string> = new Map(
  named('\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327', '` \' ^ ~ = u . " r H v c', String),
);

/** Upper bounds in em on the letters of Computer Modern. Any other letter takes 0.8. */
const WIDTHS = [
  [/[ \u00a0,.:;!'ijl[\]|-]/, 0.335],
  [/[()frstI]/, 0.4],
  [/[\dacegoz/–†*]/, 0.5],
  [/[bdhknpquvxy_]/, 0.56],
  [/[m%#]/, 0.84],
  [/[MW—→←]/, 1.03],
  [/…/, 1.4],
] as const;

interface Letter {
  readonly latex: string;
  readonly width: number;
}

function letterOf(mark: string): Letter {
  const [base, accent, ...more] = mark.normalize('NFD');
  const width = WIDTHS.find(([marks]) => marks.test(base))?.[1] ?? 0.8;
  const latex = MARKS.get(mark) ?? (/[ -~]/.test(mark) ? mark : undefined);
  if (latex) return { latex, width };
  if (/[a-z]/i.test(base) && ACCENTS.has(accent) && more.length === 0) {
    return { latex: `\\${ACCENTS.get(accent)}{${base}}`, width };
  }
  // The fonts have no such letter, so its code point stands for it.
  const code = `[U+${mark.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}]`;
  return { latex: `\\texttt{${code}}`, width: 0.53 * code.length };
}

const widthOf = (letters: readonly Letter[]) => letters.reduce((sum, { width }) => sum + width, 0);

/** A word that is wider, in em, may be broken. */
const LONGEST_WORD = 7;

/** The parts of a word that stay on one line: all of it, or what lies between its marks, or else single letters. */
function piecesOf(word: string): Letter[][] {
  const letters = (text: string) => [...text].map(letterOf);
  if (widthOf(letters(word)) <= LONGEST_WORD) return [letters(word)];
  const parts = word.split(/(?<=[,/_=-])/).map(letters);
  return parts.flatMap((part) => (widthOf(part) <= LONGEST_WORD ? [part] : part.map((letter) => [letter])));
}

export interface Typeset {
  readonly latex: string;
  /** In em: all of it on one line, and the widest part that cannot be broken. */
  readonly width: number;
  readonly least: number;
}

export function typeset(text: string): Typeset {
  // An interval such as [1.5, 2.5] stays on one line.
  const tied = text.replace(/[([][^()[\]]{1,13}[)\]]/g, (group) => group.replaceAll(' ', '\u00a0'));
  const words = tied.normalize('NFC').trim().split(/ +/).map(piecesOf);
  // Braces keep -- and '' from being joined into one mark.
  const write = (piece: readonly Letter[]) =>
    piece
      .map(({ latex }, i) => (/^[-']$/.test(latex) && piece[i - 1]?.latex === latex ? `{}${latex}` : latex))
      .join('');
  const widths = words.flat().map(widthOf);
  return {
    latex: words.map((pieces) => pieces.map(write).join('\\allowbreak{}')).join(' '),
    width: widths.reduce((sum, width) => sum + width, (words.length - 1) * letterOf(' ').width),
    least: widths.reduce((most, width) => Math.max(most, width), 0),
  };
}
