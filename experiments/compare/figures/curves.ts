import { PROBE } from '../../../agents/learned/probe.js';
import { counted } from '../../../src/support/errors.js';
import { prose } from '../../../src/support/lists.js';
import { chanceRate } from '../../output/accuracy.js';
import { coloured, lineFigure } from '../../output/chart.js';
import type { Figure } from '../../output/figure.js';
import { ends } from '../../output/table.js';
import { COLOURS } from '../../output/theme.js';
import type { ComparedAgent, Entry, Scoring } from '../score.js';

/** `200 to 1,000 random winning boards` */
export function sampleText(points: readonly { total: number }[]): string {
  const [fewest, most] = [Math.min, Math.max].map((end) => end(...points.map(({ total }) => total)));
  return `${fewest < most ? `${fewest} to ` : ''}${counted(most, 'random winning board')}`;
}

const verdictsOf = ({ agent, strong, everyHeapCount }: ComparedAgent) => ({
  agent,
  strong: strong.verdict,
  everyHeapCount: everyHeapCount?.verdict ?? null,
});
const BY_AGENT = {
  field: 'agent',
  note: "'family: ' + datum.strong + '\\nany heaps: ' + (datum.everyHeapCount || '–')",
};
const underNames = ({ family }: ComparedAgent) =>
  `Under each name: the final verdicts on strong mastery of the family (${family.description}) and of any number of heaps.`;

export function accuracyFigure(results: readonly ComparedAgent[], { family: { bits }, rules }: Scoring): Figure | null {
  const data = results.flatMap((result) =>
    result.accuracy.map(({ interval, ...point }) => ({
      ...{ ...verdictsOf(result), ...point, ...ends(interval) },
      trainedFrom: result.trainedHeaps?.[0] ?? null,
      trainedTo: result.trainedHeaps?.[1] ?? null,
      chance: chanceRate({ heaps: point.heaps, bits, rules }),
      sample: point.rate === 1 ? 'no mistake in the sample' : 'some mistakes',
    })),
  );
  if (data.length === 0) return null;
  const counts = data.map(({ heaps }) => heaps);
  const ticks = [1, 10, 100, 1000, 10_000, 100_000];
  return lineFigure({
    name: 'accuracy',
    title: 'Accuracy against heap count',
    caption:
      `Each point is the share of ${sampleText(data)} of ${counted(bits, 'bit')} on which the agent picked a winning move. ` +
      'Each board is shown as the start of a game, with no earlier board. Chance is a uniform legal move. ' +
      'A sample without a mistake is no proof, and an agent that is refuted may well have one.',
    note: underNames(results[0]),
    data,
    x: { field: 'heaps', title: 'heaps', scale: 'log', ticks, domain: [0.8, 1.25 * Math.max(10, ...counts)] },
    y: { field: 'rate', title: 'winning moves', scale: 'share', ticks: [0, 0.5, 1] },
    marks: coloured('sample', { 'no mistake in the sample': COLOURS.blue, 'some mistakes': COLOURS.vermilion }),
    panel: BY_AGENT,
  });
}

/** The columns of a metrics log that are shares of right answers: the label of each, and what it is. */
const CURVES = {
  accuracy: [
    `winning moves on ${PROBE.heaps} heaps`,
    `is measured outside the trainer, on the winning boards among ${PROBE.samples} fixed random ones`,
  ],
  agreement: [
    'agreement with its own targets',
    "is the trainer's own running measure on its current boards, which starts again each time they grow",
  ],
  validation: ['right on held-out examples', 'is measured on examples of the kind that it trains on'],
};

export function learningFigure(entries: readonly Entry[], rules: Scoring['rules']): Figure | null {
  const data = entries.flatMap(({ result, metrics }) => {
    const { training, trainedHeaps, otherRules } = result;
    // The log is about the game that it trained for, on the one heap count that it reads if there is just one.
    const heaps = trainedHeaps && trainedHeaps[0] > 1 ? trainedHeaps[0] : PROBE.heaps;
    const known = training && metrics.some((row) => 'accuracy' in row) && !otherRules;
    const chance = known ? chanceRate({ heaps, bits: training.config.bits, rules }) : null;
    return Object.entries(CURVES).flatMap(([column, [measure]]) =>
      metrics.flatMap(({ step, [column]: share }) =>
        typeof share === 'number' ? { ...verdictsOf(result), step, measure, share, chance } : [],
      ),
    );
  });
  if (data.length === 0) return null;
  const shown = Object.values(CURVES).filter(([label]) => data.some(({ measure }) => measure === label));
  return lineFigure({
    name: 'learning',
    title: 'Learning curves',
    caption: prose(
      'One training run for each learner.',
      ...shown.map(([label, note]) => `The line “${label}” ${note}.`),
    ),
    note: underNames(entries[0].result),
    data,
    x: { field: 'step', title: 'training step' },
    y: { field: 'share', title: 'share', scale: 'share', ticks: [0, 0.5, 1] },
    series: 'measure',
    panel: { ...BY_AGENT, own: 'x' },
  });
}
