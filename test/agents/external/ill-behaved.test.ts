// No module gets a proof that its own play contradicts.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withAgent } from '../../../agents/load.js';
import { mastery } from '../../../src/index.js';
import { expectRefusal } from '../../helpers.js';
import { written } from './programs.js';

const ANY = { heaps: 'any', bits: 3 };
const THREE = { heaps: 3, bits: 3 };
const score = (text, family, options = {}) =>
  withAgent(written('mine.mjs', text), {}, (agent) => mastery(agent, family, options));

const STEP = 'start: 0, step: (s, r) => s ^ r';
const BID = 'bid: (s, r) => ((r ^ s) < r ? { to: r ^ s, score: 1 } : null)';
const SUM_BID = 'bid: (s, r) => ((r ^ s.sum) < r ? { to: r ^ s.sum, score: 1 } : null)';
const BEST = `const best = (board, move = {}) => {
  const sum = board.reduce((a, b) => a ^ b);
  move.heap = board.findIndex((x) => (x ^ sum) < x);
  move.to = move.heap < 0 ? 0 : board[move.heap] ^ sum;
  return move;
};`;

test('a bid of no size is refused by the call, and never exported', async () => {
  const text = `export default { ${STEP}, bid: (s, r) => ({ to: (r ^ s) < r ? r ^ s : undefined, score: 1 }) }`;
  const message = /bid\(\d, \d\) returned \{to: undefined, score: 1\}/;
  await expect(score(text, ANY)).rejects.toThrow(message);
  await expectRefusal(['export', written('mine.mjs', text), '--bits', '3'], message);
});

test('a bid that writes to its state is refused by the prover, and refuted by enumeration', async () => {
  const text = `export default { start: { sum: 0, top: 0 }, step: (s, r) => ({ sum: s.sum ^ r, top: 0 }),
    bid(s, r) { if (r < s.top) return null; s.top = r; return (r ^ s.sum) < r ? { to: r ^ s.sum, score: 1 } : null; } }`;
  await expect(score(text, ANY)).rejects.toThrow(/bid\(\{sum: 0, top: 0\}, 1\) changed its state in place/);
  expect((await score(text, THREE)).strong).toMatchObject({ verdict: 'refuted', passed: '419', total: '448' });
});

test.each([
  ['a bidder', `export default { ${STEP}, ${BID} }`, ANY, /pure/],
  ['a bidder, enumerated', `export default { ${STEP}, ${BID} }`, THREE, /pure/],
  [
    'a memory',
    `${BEST} export default { start: 0, observe: (memory, b) => ({ memory, move: best(b) }) }`,
    THREE,
    /pure/,
  ],
])('the proof of %s lists what it assumes', async (_, text, family, assumption) => {
  expect(await score(text, family)).toMatchObject({
    strong: { verdict: 'proved' },
    assumes: expect.arrayContaining([expect.stringMatching(assumption)]),
  });
});

test('a bidder that errs once in 10,000 bids is not proved', async () => {
  const text = `let calls = 0; const sound = { ${BID} };
    export default { ${STEP}, bid: (s, r) => (++calls % 1e4 === 0 ? { to: r, score: 9 } : sound.bid(s, r)) }`;
  await expect(score(text, ANY)).rejects.toThrow(/not pure.*defined for deterministic agents/);
});

test.each([
  ['move', 'frames: 1, move: ([board]) => best(board, one)'],
  ['promised move', 'frames: 2, move: async (history) => best(history.at(-1), one)'],
  ['batch', 'frames: 1, move: ([b]) => best(b, one), moveBatch: (all) => all.map(([b]) => best(b, one))'],
  ['observation', 'start: 0, observe: (memory, b) => Object.assign(two, { memory, move: best(b, one) })'],
  ['bid', `${STEP}, bid: (s, r) => Object.assign(one, { to: r ^ s, score: (r ^ s) < r ? 1 : 0 })`],
  ['state', `start: { sum: 0 }, step: (s, r) => Object.assign(one, { sum: s.sum ^ r }), ${SUM_BID}`],
])('one object filled in for each %s scores as fresh ones do', async (_, parts) => {
  const text = `${BEST} const [one, two] = [{}, {}]; export default { ${parts} }`;
  for (const [method, verdict] of [
    ['exact', 'proved'],
    ['sampled', 'unrefuted'],
    ...(parts.includes('step') ? [['automaton', 'proved']] : []),
  ]) {
    const result = await score(text, { heaps: 3, bits: 2 }, { method, samples: 20, budget: 20_000 });
    expect([result.strong, result.weak, result.restoration]).toMatchObject(new Array(3).fill({ verdict, score: 1 }));
  }
});

const hiding = (make) => `start: { sum: 0 }, step: (s, r) => ${make}, ${SUM_BID}`;
const controller = (step) => `protocol: 'single', start: 0, step: (state) => ${step}`;

test.each([
  ['frames: 1, move: () => [0, 0]', /answered \[0, 0\] on \(.*\)\. A reply is \{heap, to\}/],
  ['frames: 1, move: () => ({ heap: 0, to: 0.5 })', /\{heap: 0, to: 0\.5\}.* in whole numbers/],
  ['frames: 1, move: () => ({ heap: 0n, to: NaN })', /\{heap: 0n, to: NaN\}/],
  ['frames: 1, move: () => null, moveBatch: () => "none"', /with "none", and not an array of moves/],
  ['start: 0, observe: (memory) => ({ memory, move: [0, 0] })', /A reply is \{heap, to\}/],
  ['start: 0, observe() {}', /returned undefined; it must return \{memory, move\}/],
  ['start: { n: 0 }, observe: (memory) => ({ memory: { n: (memory.n ^= 1) }, move: null })', /memory in place/],
  [controller('({ state, output: { move: [0, 0] } })'), /A reply is \{heap, to\}/],
  [controller('({ state, output: { heap: 0, to: 0 } })'), /step\(0, "RESET"\) returned .*\{move: \{heap, to\}\}/],
  [controller('state'), /returned 0\. It must return \{state, output\}/],
  [`${STEP}, bid() {}`, /bid\(\d, \d\) returned undefined\. A bid is null or \{to, score\}/],
  [`${STEP}, bid: () => ({ to: '0', score: 1 })`, /\{to: "0", score: 1\}.* to is a whole number/],
  [`${STEP}, bid: () => ({ to: 0, score: NaN })`, /its score is not a number/],
  [`${STEP}, bid: () => ({ to: 0 })`, /its score is not a number/],
  [`${STEP}, bid: async () => null`, /returned a promise/],
  [`start: 0, step: async (s, r) => s ^ r, ${BID}`, /cannot be asynchronous/],
  [`${STEP}, ${BID}, latch: 3`, /latch, stream and carry are functions/],
  [hiding('Object.assign(s, { sum: s.sum ^ r })'), /changed its start in place/],
  [hiding('Object.defineProperty({ sum: s.sum ^ r }, "n", { value: 1 })'), /step\(\{sum: 0\}, 0\) .* hidden property/],
  [hiding('({ sum: s.sum ^ r, [Symbol()]: 1 })'), /a symbol or a hidden property/],
  [hiding('Object.assign([], { sum: s.sum ^ r })'), /holes or named properties/],
  [hiding('({ sum: s.sum ^ r, seen: new Array(2) })'), /holes or named properties/],
  [hiding('Object.assign(new Uint8Array(1), { sum: s.sum ^ r })'), /typed array with named properties/],
  [hiding('({ sum: s.sum ^ r, next: () => 1 })'), /holds a function/],
  [hiding('({ sum: s.sum ^ r, seen: new Set() })'), /holds a Set/],
])('refuses { %s }', async (parts, message) => {
  const family = parts.includes('bid') ? ANY : THREE;
  await expect(score(`export default { ${parts} }`, family)).rejects.toThrow(message);
});

test.each([
  `${STEP}, bid: (s, r) => ({ to: (r ^ s) || -0, score: (r ^ s) < r ? 0.5 : -Infinity })`,
  'start: Buffer.from([0]), step: ([s], r) => Buffer.from([s ^ r]), bid: ([s], r) => ({ to: r ^ s, score: +((r ^ s) < r) })',
  hiding('{ const sum = s.sum ^ r; return { get sum() { return sum; } }; }'),
])('proves the sound { %s }', async (parts) => {
  expect((await score(`export default { ${parts} }`, ANY, { only: ['strong'] })).strong.verdict).toBe('proved');
});

/** Ways to hold a nim-sum and a heap count: `box(sum, n, before)` makes a state, and `count(state)` reads the count back. */
const BOXES = [
  '[(sum, n) => ({ sum, n }), (s) => s.n]',
  '[(sum, n) => Object.assign(shared, { sum, n }), (s) => s.n]',
  '[(sum, n, s) => Object.assign(s ?? {}, { sum, n }), (s) => s.n]',
  '[(sum, n) => Object.defineProperty({ sum }, "n", { value: n }), (s) => s.n ?? 0]',
  '[(sum, n) => Object.assign(Object.create({ n }), { sum }), (s) => s.n ?? 0]',
  '[(sum, n) => ({ sum, [key]: n }), (s) => s[key] ?? 0]',
  '[(sum, n) => ({ sum, list: Object.assign([], { n }) }), (s) => s.list.n ?? 0]',
  '[(sum, n) => ({ sum, list: n > 1 ? new Array(1) : [undefined] }), (s) => (0 in s.list ? 1 : 3)]',
  '[(sum, n) => ({ sum, zero: n > 1 ? -0 : 0 }), (s) => (1 / s.zero > 0 ? 1 : 3)]',
  '[(sum, n) => new Proxy({ sum }, { get: (s, name) => (name === "n" ? n : s[name]) }), (s) => s.n ?? 0]',
  '[(sum, n) => { const s = { sum }; side.set(s, n); return s; }, (s) => side.get(s) ?? 0]',
  '[(sum, n) => { outside = n; return { sum }; }, () => outside]',
  '[(sum, n) => { const a = []; return { sum, a, b: n > 1 ? a : [] }; }, (s) => (s.a === s.b ? 3 : 1)]',
  '[(sum, n) => ({ sum, get n() { return n; } }), (s) => s.n]',
];
const WHEN = [
  'false',
  'count(s) > 2',
  'count(s) > 2 && r === 3',
  'r === 2 && s.sum === 1',
  '++calls > 300',
  '(s.hit = !s.hit)',
];
const ODD = [
  'undefined',
  'null',
  'NaN',
  '-0',
  '-1',
  '0.5',
  '"1"',
  '1n',
  '[1]',
  '2 ** 53',
  'Infinity',
  'true',
  'r',
  '{ valueOf: () => 1 }',
];
const SPOILS = [
  '({ ...bid, to: odd })',
  '({ ...bid, score: odd })',
  '({ to: odd, score: 2 })',
  'odd',
  'null',
  '[bid?.to, 1]',
];

const anyModule = fc.tuple(...[BOXES, WHEN, ODD, SPOILS].map((choices) => fc.constantFrom(...choices))).map(
  ([boxes, when, odd, spoil]) => `() => {
      const [shared, key, side] = [{}, Symbol(), new WeakMap()];
      let [outside, calls] = [0, 0];
      const [box, count] = ${boxes};
      return {
        start: box(0, 0),
        step: (s, r) => box(s.sum ^ r, Math.min(count(s) + 1, 3), s),
        bid(s, r) {
          const [bid, odd] = [(r ^ s.sum) < r ? { to: r ^ s.sum, score: 1 } : null, ${odd}];
          return ${when} ? ${spoil} : bid;
        },
      };
    }`,
);

/** Whether the bare code wins every winning board of up to four heaps, played without nimgym. */
function playsPerfectly({ start, step, bid }) {
  const boards = [[]];
  for (const board of boards) if (board.length < 4) boards.push(...[0, 1, 2, 3].map((size) => [...board, size]));
  return boards.every((board) => {
    const [sum, state] = [board.reduce((a, b) => a ^ b, 0), board.reduce((s, r) => step(s, r), start)];
    const bids = board.flatMap((row) => [bid(state, row)].filter(Boolean).map(({ to, score }) => ({ row, to, score })));
    const best = bids.reduce((leader, next) => (next.score > leader.score ? next : leader), bids[0]);
    return sum === 0 || (best?.to === (best?.row ^ sum) && best.to < best.row);
  });
}

test('among random ill-behaved modules, none is proved that enumeration or its own play refutes', async () => {
  const texts = fc.sample(anyModule, { numRuns: 200, seed: 10 });
  const path = written('many.mjs', `export const makers = [${texts}]; export default ({ seed }) => makers[seed]();`);
  const { makers } = await import(path);
  const verdictOf = (seed, family, method) =>
    withAgent(path, { seed }, (agent) => mastery(agent, family, { method, only: ['strong'] })).then(
      ({ strong }) => strong.verdict,
      (error) => (error instanceof TypeError ? `a raw ${error}` : 'error'),
    );
  const verdicts = new Set();
  for (const [seed, text] of texts.entries()) {
    const verdict = await verdictOf(seed, { heaps: 'any', bits: 2 }, 'automaton');
    verdicts.add(verdict);
    if (verdict !== 'proved') continue;
    expect([await verdictOf(seed, { heaps: 3, bits: 2 }, 'exact'), playsPerfectly(makers[seed]())], text).toEqual([
      'proved',
      true,
    ]);
  }
  expect([...verdicts].sort()).toEqual(['error', 'proved', 'refuted']);
});
