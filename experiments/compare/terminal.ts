// A comparison as a terminal shows it.

import { MASTERIES } from '../../src/mastery/result.js';
import { wrapped } from '../../src/support/lists.js';
import { byProminence, failsBeyond, findingsOf, kindOf, refutedByCurve } from './findings.js';
import { comparisonFiles } from './folder.js';
import { captionOf, verdictText, widerText } from './mastery-table.js';
import type { Outline } from './plan.js';
import type { ComparedAgent } from './score.js';

/** A longer name pushes its own row to the right, and no other. */
const MAX_NAME = 48;

/** Rows are printed as they come, so the widths are settled before any score is known. */
export function terminalTable({ agents, family, rules, role, feed }: Outline) {
  const widest = Math.max('agent'.length, ...agents.map((name) => Math.min(name.length, MAX_NAME)));
  return {
    caption: `${captionOf(family, role, rules)}, feed ${feed}`,
    head: ['agent', ...MASTERIES, 'any number of heaps', 'method'],
    widths: [widest, ...MASTERIES.map(() => 'unrefuted 100%'.length), 'unrefuted (sampled)'.length, 0],
    cells(row: ComparedAgent): string[] {
      const methods = MASTERIES.map((name) => row[name].method);
      const how = new Set(methods).size === 1 ? methods[0] : methods.join(', ');
      const ownFeed = row.feed && row.feed !== feed ? ` (feed ${row.feed})` : '';
      return [row.agent, ...MASTERIES.map((name) => verdictText(row[name])), widerText(row), how + ownFeed];
    },
  };
}

/** Whether there is more to say of an agent than its row does. */
const hasNews = (row: ComparedAgent) =>
  row.learned ||
  refutedByCurve(row) ||
  failsBeyond(row) ||
  row.accuracyError ||
  row.policyError ||
  row.everyHeapCountError;

/** What the table alone would leave out or let a reader mistake. */
export function closingLines(results: readonly ComparedAgent[], folder: string): string[] {
  const sampled = results.some((result) => MASTERIES.some((name) => result[name].method === 'sampled'));
  const about = (result: ComparedAgent) => [
    `${result.agent}${kindOf(result)}:`,
    ...[...findingsOf(result), result.about].flatMap((text) => wrapped(text, 76).map((line) => `  ${line}`)),
  ];
  const paragraphs = [
    sampled ? ['Sampled scores are estimates, and "unrefuted" is no proof.'] : [],
    ...results.filter(hasNews).sort(byProminence).map(about),
    results.flatMap(({ agent, assumes }) => assumes.map((assumption) => `${agent} assumes: ${assumption}`)),
  ];
  const lines = paragraphs.flatMap((lines) => (lines.length > 0 ? [...lines, ''] : []));
  return [...lines, `Report: ${comparisonFiles(folder).report}`];
}
