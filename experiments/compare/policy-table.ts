import { ACCURACY_MEANINGS } from '../../src/mastery/accuracy/accuracy.js';
import { percentText, scoreText } from '../../src/mastery/text.js';
import { grouped } from '../../src/support/errors.js';
import { html } from '../output/html.js';
import { section } from '../output/page.js';
import type { publisher } from '../output/publish.js';
import { ends } from '../output/table.js';
import type { ComparedAgent } from './score.js';

const KEYS = Object.keys(ACCURACY_MEANINGS) as (keyof typeof ACCURACY_MEANINGS)[];
const HEADINGS = { move: 'Move', mass: 'Mass', valueWinning: 'Value, winning', valueLost: 'Value, lost', win: 'Win' };

const INTRODUCTION = html`<p>A policy gives each move a probability, and a value says who is winning. These are the averages that studies
of AlphaZero report. Mastery judges the move alone, and no average is a proof.</p>`;

/** The scores of policies and values; null if no agent has any. */
export function policySection(results: readonly ComparedAgent[], { table }: ReturnType<typeof publisher>) {
  const scored = results.flatMap(({ agent, policy, strong }) => (policy ? { ...policy, agent, strong } : []));
  if (scored.length === 0) return null;
  const keys = KEYS.filter((key) => scored.some((result) => result[key] !== null));
  const meanings = keys.map((key) => `${HEADINGS[key]}: ${ACCURACY_MEANINGS[key]}.`);
  const caption = `Policies and values on ${scored[0].family.description}. ${meanings.join(' ')}`;
  const rows = scored.map((result) => {
    const { agent, method, boards, strong } = result;
    // A refuted agent does not get 100% of moves from a sample.
    const verdict = method === 'sampled' ? strong.verdict : 'proved';
    const text = (key: (typeof KEYS)[number], score = result[key]) =>
      score === null || key === 'move' || key === 'mass' ? scoreText({ score, verdict }) : percentText(score);
    const count = grouped(BigInt(boards.winning) + BigInt(boards.lost));
    return [agent, ...keys.map((key) => text(key)), method === 'exact' ? `all ${count}` : `${count} sampled`];
  });
  const data = scored.flatMap(({ agent, method, boards, intervals, ...scores }) =>
    KEYS.map((measure) => {
      const interval = measure === 'win' ? null : intervals?.[measure];
      return { agent, measure, score: scores[measure], ...ends(interval), method, ...boards };
    }),
  );
  const head = ['Agent', ...keys.map((key) => HEADINGS[key]), 'Boards'];
  const shown = table('policies', { caption, head, rows }, { data, cards: true });
  return section('policies', 'Policies and values', INTRODUCTION, shown);
}
