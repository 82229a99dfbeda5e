import { ACCURACY_MEANINGS } from '../../src/mastery/accuracy/accuracy.js';
import { percentText, scoreText } from '../../src/mastery/text.js';
import { grouped } from '../../src/support/errors.js';
import { type Table, tableOf } from '../output/table.js';
import type { ComparedAgent } from './score.js';

const KEYS = Object.keys(ACCURACY_MEANINGS) as (keyof typeof ACCURACY_MEANINGS)[];
const HEADINGS = { move: 'Move', mass: 'Mass', valueWinning: 'Value, winning', valueLost: 'Value, lost', win: 'Win' };

/** The scores of policies and values, in words and as tidy data; null if no agent has any. */
export function policyTables(results: readonly ComparedAgent[]): [shown: Table, data: Table] | null {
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
  const data = scored.flatMap((result) =>
    KEYS.map((key) => {
      const [low, high] = (key !== 'win' && result.intervals?.[key]) || [null, null];
      return {
        agent: result.agent,
        measure: key,
        score: result[key],
        low,
        high,
        method: result.method,
        ...result.boards,
      };
    }),
  );
  return [{ caption, head: ['Agent', ...keys.map((key) => HEADINGS[key]), 'Boards'], rows }, tableOf(caption, data)];
}
