import { applyMove, type Board, isEmpty, isLegal, type Move, moveBetween } from '../../src/game/board.js';
import { changedHeaps, makeBoard, makeMove } from '../../src/game/notation.js';
import { MASTERIES, type Witness } from '../../src/mastery/result.js';
import { witnessLines } from '../../src/mastery/text.js';
import type { Solution } from '../../src/solution/solution.js';
import { counted } from '../../src/support/errors.js';
import { groupsOf, listed } from '../../src/support/lists.js';
import { type Content, type Html, html } from '../output/html.js';
import type { ComparedAgent } from './score.js';

/** The most moves that are drawn before the mistake. */
const DRAWN_MOVES = 2;

export const WITNESS_STYLE = `
.heaps{max-width:100%;height:auto;font-size:11px;text-anchor:middle;fill:#555}
.heaps .number{font-size:9px;fill:#666}
.heaps .taken{fill:none;stroke:currentColor}
.heaps .new{fill:#007a59;font-weight:700}
.heaps .moved{font-weight:700;fill:currentColor}
.witnesses{display:flex;flex-wrap:wrap;gap:1rem}
.witness{flex:0 1 auto;min-width:min(100%,19rem);max-width:100%;border:1px solid #ccc;border-radius:6px;padding:.75rem;break-inside:avoid}
.witness:target{border:2px solid #005a8e;scroll-margin-top:3rem}
.witness h3{margin:0 0 .5rem}
.witness :is(h3,details,p){contain:inline-size}
.witness p{margin:.3rem 0}
.witness ol{list-style:none;margin:0;padding:0}
.witness li{display:flex;flex-wrap:wrap;align-items:end;gap:0 .75rem;padding:.35rem 0;border-top:1px solid #eee}
.witness li>span{flex:0 0 10.5rem;font-size:.9rem;line-height:1.3}
.witness li>span:only-child{flex:1;contain:inline-size}
.witness small{display:block}
.witness details{font-size:.875rem;overflow-wrap:anywhere}
.witness summary{color:#505050}
.wrong{color:#a84300}
.right{color:#005a8e}`;

/** The verdicts that reach beyond the family, by their key in a row. */
export const WIDER = [
  ['everyHeapCount', 'any number of heaps'],
  ['everyBoard', 'any number of heaps of any size'],
] as const;

const SCORES = [...MASTERIES, ...WIDER.map(([key]) => key)];
type ScoreKey = (typeof SCORES)[number];

/** The id of the card that shows this score's witness, which other scores of row `i` may share. */
export function witnessId(row: ComparedAgent, i: number, key: ScoreKey): string | null {
  const text = (name: ScoreKey) => JSON.stringify(row[name]?.witness);
  return row[key]?.witness ? `witness-${i + 1}-${SCORES.find((name) => text(name) === text(key))}` : null;
}

/** The witnesses of row `i`, each given once. */
export function witnessCards(row: ComparedAgent, i: number, solution: Solution): Html[] {
  const idOf = (key: ScoreKey) => witnessId(row, i, key) as string;
  return groupsOf(SCORES.filter(idOf), idOf).map((keys) => {
    const reach = WIDER.find(([key]) => key === keys[0])?.[1];
    const against = reach
      ? `strong mastery of ${reach}`
      : `${listed(MASTERIES.filter((name) => keys.includes(name)))} mastery`;
    return card(idOf(keys[0]), `${row.agent}: against ${against}`, row[keys[0]]?.witness as Witness, solution);
  });
}

function card(id: string, heading: string, witness: Witness, solution: Solution): Html {
  const { rules, summaryName } = solution;
  const boards = witness.history.slice(-1 - DRAWN_MOVES);
  const last = boards[boards.length - 1];
  const skipped = witness.history.length - boards.length + (witness.opening?.moves.length ?? 0);
  const moves = boards.slice(1).map((board, i) => moveBetween(boards[i], board) as Move);
  const wrong = isLegal(last, witness.move, rules) ? witness.move : null;
  const [right] = solution.winningMoves(last);
  const ends = [wrong, right].flatMap((move) => (move ? [applyMove(last, move)] : []));
  const changed = [
    ...moves.flatMap((_, i) => changedHeaps(boards[i], boards[i + 1])),
    ...ends.flatMap((board) => changedHeaps(last, board)),
  ];
  // The first board, with the places that splits will add.
  const length = Math.max(...ends.map(({ length }) => length));
  const places = Array.from({ length }, (_, heap) => boards[0][heap] ?? 0);
  const columns = chooseColumns(places, changed);
  const tallest = Math.max(...columns.map((heap) => (heap === null ? 1 : places[heap])));
  const standing = (board: Board) =>
    summaryName
      ? `${summaryName} ${solution.summaryOf(board)}`
      : `the next to move ${solution.isWinning(board) ? 'can win' : 'is lost'}`;
  const line = (kind: string, label: Content, board: Board, before: Board, note = '') =>
    html`<li class="${kind}"><span>${label}<small>${standing(board)}${summaryName && note}</small></span>${heapsPicture(board, before, columns, tallest, rules.splits)}</li>`;
  const opening = skipped === 0 ? 'Start' : `After ${counted(skipped, 'move')}`;
  const played = moves.map((move, i) => {
    // The agent is to move on the last board, so the move into it was the opponent's.
    const mover = (moves.length - i) % 2 === 1 ? 'Opponent' : 'Its side';
    return line('', `${mover} sets ${makeMove(move, boards[i])}`, boards[i + 1], boards[i]);
  });
  const mistake = wrong
    ? line('wrong', html`<strong>✗ It sets ${makeMove(wrong, last)}</strong>`, applyMove(last, wrong), last, ', not 0')
    : html`<li class="wrong"><span><strong>✗ ${witnessLines(witness)[1]}</strong></span></li>`;
  const better = html`<strong>✓ A winning move sets ${makeMove(right, last)}</strong>`;
  return html`<div class="witness" id="${id}" tabindex="-1"><h3>${heading}</h3>
<ol>${line('', opening, boards[0], boards[0])}${played}${mistake}${line('right', better, applyMove(last, right), last)}</ol>
${gapNote(boards[0], columns)}
<details><summary>In words</summary>${witnessLines(witness).join(' ')} Heaps are counted from 0.</details></div>`;
}

function gapNote(board: Board, columns: readonly Column[]): Content {
  const shown = new Set(columns);
  const hidden = board.filter((_, heap) => !shown.has(heap));
  const noun = isEmpty(hidden) ? 'empty heap' : 'more heap';
  return (
    hidden.length > 0 &&
    html`<p><small>The dots stand for ${counted(hidden.length, noun)}. The first board is ${makeBoard(board, 8)}.</small></p>`
  );
}

/** A heap's number, or null for a run of heaps that are left out. */
type Column = number | null;

const MAX_COLUMNS = 20;
/** Taller heaps are drawn as bars, whose stones could not be counted anyway. */
const MAX_STONES = 15;
const [STONE, TEXT] = [5, 12];

/** Every heap of a short board. Of a longer one: those in `wanted`, then the non-empty ones while there is room. */
export function chooseColumns(board: Board, wanted: readonly number[]): Column[] {
  if (board.length <= 8) return [...board.keys()];
  const shown = new Set(wanted);
  for (const [heap, size] of board.entries()) if (size > 0 && shown.size < MAX_COLUMNS) shown.add(heap);
  // A gap of one heap would take as much room as the heap.
  const left = (heap: number) => heap in board && !shown.has(heap);
  const hidden = (heap: number) => left(heap) && (left(heap - 1) || left(heap + 1));
  return [...board.keys()].flatMap((heap) => (!hidden(heap) ? [heap] : hidden(heap - 1) ? [] : [null]));
}

/**
 * `board` as piles of stones, with each size and number below. Stones that `before` had and `board` lacks are drawn hollow,
 * and a heap that was split off is marked as new.
 * Pictures with the same `columns` and `tallest` line up.
 */
function heapsPicture(board: Board, before: Board, columns: readonly Column[], tallest: number, splits: boolean): Html {
  const pitches = columns.map((heap) =>
    Math.max(18, 7 * String(tallest).length + 3, 6 * `#${heap ?? ''}`.length + 3, splits ? 28 : 0),
  );
  let width = 0;
  const stone = tallest <= 4 ? 2 * STONE : STONE;
  const floor = Math.min(tallest, MAX_STONES) * stone + 2;
  const block = (x: number, from: number, to: number, taken: boolean) => {
    const unit = (floor - 2) / tallest;
    const height = Math.max(1, (to - from) * unit - 1.5).toFixed(1);
    return html`<rect x="${x - 6}" y="${(floor - to * unit).toFixed(1)}" width="12" height="${height}" rx="2"${taken && html` class="taken"`}/>`;
  };
  const pile = (heap: number, x: number) => {
    const [left, had] = [board[heap], Math.max(board[heap], before[heap] ?? 0)];
    if (tallest > MAX_STONES) return [left > 0 && block(x, 0, left, false), had > left && block(x, left, had, true)];
    return Array.from({ length: had }, (_, i) => block(x, i, i + 1, i >= left));
  };
  const drawn = columns.map((heap, i) => {
    width += pitches[i];
    const x = width - pitches[i] / 2;
    const label = (line: number, kind: string, text: Content) =>
      html`<text x="${x}" y="${floor + line * TEXT - 2}" class="${kind}">${text}</text>`;
    if (heap === null) return label(1, '', '…');
    if (heap >= board.length) return null;
    if (board[heap] > (before[heap] ?? 0)) {
      return html`<g class="new">${pile(heap, x)}${label(1, '', board[heap])}${label(2, '', 'new')}</g>`;
    }
    return [
      pile(heap, x),
      label(1, board[heap] === before[heap] ? '' : 'moved', board[heap]),
      label(2, 'number', `#${heap}`),
    ];
  });
  const height = floor + 2 * TEXT;
  return html`<svg class="heaps" role="img" aria-label="${makeBoard(board)}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${drawn}</svg>`;
}
