// Runs in the report.
import { applyMove, type Board, isLegal, isOver, type Move } from '../../../src/game/board.js';
import { makeBoard, makeMove, parseBoard, parseHeap } from '../../../src/game/notation.js';
import { checkRules, type RulesRecord } from '../../../src/game/rules.js';
import { fallback, solutionOf } from '../../../src/game/solution.js';
import { grouped, InputError } from '../../../src/support/errors.js';
import { attempt, byId, element } from '../../output/dom.js';
import { type Decision, deciderFor, type Opponent } from './opponent.js';

/** The most heaps that get a button, or a row in the table of bids. */
const SHOWN_HEAPS = 24;

const part = <T extends HTMLElement = HTMLInputElement>(name: string) => byId<T>(`play-${name}`);
const setup: { rules: RulesRecord; opponents: Opponent[] } = JSON.parse(part('start').dataset.setup as string);
const rules = checkRules(setup.rules);
const [typed, heapField, toField, status, turn, bidsView] = ['board', 'heap', 'to', 'status', 'turn', 'bids'].map(
  part<HTMLInputElement>,
);

let board: Board = [];
let decide: (board: Board) => Decision;

function whyIllegal({ heap, to }: Move): string {
  if (heap >= board.length) return `there is no heap ${heap}; the heaps are numbered 0 to ${board.length - 1}`;
  if (to >= board[heap]) return `heap ${heap} holds ${board[heap]}, and a move must leave fewer`;
  return `these rules do not let you set ${makeMove({ heap, to }, board)}`;
}

function showBids({ move, state, bids }: Decision): void {
  // Columns are written highest first, as binary numbers are.
  const columns = typeof state === 'number' ? null : state.toReversed().map(String);
  const pitch = Math.max(1, ...(columns ?? []).map(({ length }) => (length > 1 ? length + 1 : 1)));
  const digits = (marks: readonly string[]) =>
    element('td', { className: 'bits' }, marks.map((mark) => mark.padStart(pitch)).join(''));
  const bitsOf = (size: number) => (columns ? [digits([...size.toString(2).padStart(columns.length, '0')])] : []);
  const heaps = [...board.keys()].filter((heap) => heap < SHOWN_HEAPS || heap === move?.heap);
  const rows = heaps.map((heap) => {
    const [bid, played] = [bids[heap], heap === move?.heap];
    const cells = [board[heap], bid?.to ?? 'none', bid?.score ?? ''].map((value) => element('td', {}, String(value)));
    const name = element('th', { scope: 'row' }, `${heap}${played ? '\u00a0✓' : ''}`);
    return element('tr', { className: played ? 'played' : '' }, name, ...cells, ...bitsOf(board[heap]));
  });
  const head = ['Heap', 'Size', 'Bid', 'Score', ...(columns ? ['Size in binary'] : [])];
  const states =
    columns && element('tr', {}, element('th', { scope: 'row', colSpan: 4 }, 'Column states'), digits(columns));
  const hidden = board.length - heaps.length;
  const caption = [
    `How it decided on ${makeBoard(board, 12)}.`,
    columns
      ? 'Under each column of bits stands the state that it ended in.'
      : `Reading the heaps left it in state ${state}.`,
    'Each heap then bids a new size, and the first bid with the highest score (✓) is its move.',
    hidden > 0 ? `${grouped(hidden)} of the heaps are not shown.` : '',
  ];
  bidsView.replaceChildren(
    element(
      'table',
      {},
      element('caption', {}, caption.join(' ')),
      element('thead', {}, element('tr', {}, ...head.map((text) => element('th', { scope: 'col' }, text)))),
      element('tbody', {}, ...rows),
      element('tfoot', {}, states ?? ''),
    ),
  );
  bidsView.hidden = false;
}

function finish(story: string, youWin: boolean): string {
  if (turn.contains(document.activeElement)) typed.focus();
  turn.hidden = true;
  return `${story} ${youWin ? 'You win.' : 'It wins.'}`;
}

/** Like `itsTurn`, it goes on with the game, and gives the story so far with its own part added. */
function yourTurn(story: string): string {
  if (isOver(board, rules)) return finish(`${story} You have no move.`, rules.misere);
  const outlook = solutionOf(rules).isWinning(board) ? 'you can force a win' : 'you lose against perfect play';
  const movable = [...board.keys()].filter((heap) => rules.count(board[heap]) > 0).slice(0, SHOWN_HEAPS);
  const button = (heap: number) => {
    function onclick(): void {
      heapField.value = String(heap);
      toField.focus();
    }
    return element('button', { onclick }, `heap ${heap} has ${board[heap]}`);
  };
  part('heaps').replaceChildren(...movable.map(button));
  [heapField.value, toField.value, part('illegal').textContent] = ['', '', ''];
  turn.hidden = false;
  heapField.focus();
  return `${story} Your move on ${makeBoard(board)}: ${outlook}.`;
}

function itsTurn(story: string): string {
  if (isOver(board, rules)) return finish(`${story} It has no move.`, !rules.misere);
  const decision = decide(board);
  const { move } = decision;
  showBids(decision);
  if (!isLegal(board, move, rules) && !solutionOf(rules).isWinning(board)) {
    // Mastery asks nothing of it on a lost board, and the person should get to finish the game.
    const stalling = fallback(board, rules) as Move;
    const told = `It is lost and bids no legal move, so the page sets ${makeMove(stalling, board)} for it.`;
    board = applyMove(board, stalling);
    return yourTurn(`${story} ${told}`);
  }
  if (move === null) return finish(`${story} It makes no move, which loses.`, true);
  const played = makeMove(move, board);
  if (!isLegal(board, move, rules)) return finish(`${story} It tries to set ${played}, which is illegal.`, true);
  board = applyMove(board, move);
  return yourTurn(`${story} It set ${played}.`);
}

function clear(): void {
  [status.textContent, turn.hidden, bidsView.hidden] = ['', true, true];
}

// A game that went on would be against another opponent than the one shown.
part('opponent').onchange = clear;

part<HTMLFormElement>('start').onsubmit = (event) => {
  event.preventDefault();
  clear();
  attempt(typed, part('fault'), 'Cannot play this board', () => {
    board = parseBoard(typed.value);
    if (isOver(board, rules)) throw new InputError('it has no move');
    decide = deciderFor(setup.opponents[part<HTMLSelectElement>('opponent').selectedIndex], board);
    status.textContent = (event.submitter === part('second') ? itsTurn : yourTurn)('A new game.');
  });
};

part<HTMLFormElement>('move').onsubmit = (event) => {
  event.preventDefault();
  attempt(toField, part('illegal'), 'That is no move', () => {
    const move = {
      heap: parseHeap(heapField.value.trim(), 'the heap'),
      to: parseHeap(toField.value.trim(), 'the size'),
    };
    if (!isLegal(board, move, rules)) throw new InputError(whyIllegal(move));
    const story = `You set ${makeMove(move, board)}.`;
    board = applyMove(board, move);
    status.textContent = itsTurn(story);
  });
};
