import { countText, methodText, scoreText, witnessText } from '../../src/mastery/text.js';
import { grouped } from '../../src/support/errors.js';
import type { Cell, Table } from '../output/table.js';
import { share } from './findings.js';
import { PUBLISHED_RESTORATION as published } from './published.js';
import { BITS, type Curves, tested } from './restoration-figures.js';
import type { InPlay } from './restoration-mastery.js';

const PAPER_COLUMNS = ['Two frames (paper)', 'One frame (paper)'];

function paperAccuracy(epoch: number): Cell[] {
  const { twoFrame, twoFrameFinalAtLeast, oneFrame } = published;
  return [
    epoch === 200 ? `≥ ${twoFrameFinalAtLeast}` : (twoFrame[epoch] ?? null),
    `${oneFrame.from} to ${oneFrame.to}`,
  ];
}

export const SCORED = {
  strong: 'strong',
  weak: 'weak',
  weakAsSecond: 'weak, as second player',
  restoration: 'restoration',
} as const;

export const firstHeapTable = (masteries: readonly InPlay[]): Table => ({
  caption:
    'Errors after a uniform move from a uniform board of nim-sum 0. No example starts from a board whose first heap is 15',
  head: ['Agent', 'First heap 15', 'Any other first heap'],
  rows: masteries.map(({ agent, byFirstHeap: { full, other } }) => [
    agent,
    ...[full, other].map(({ errors, tested }) => `${grouped(errors)} of ${grouped(tested)}`),
  ]),
});

/** `beside` says whether the runs are at the paper's scale, so that its values belong in the same rows. */
export function restorationTables(
  { one, two }: Curves,
  masteries: readonly InPlay[],
  beside: boolean,
): Record<string, Table> {
  const epochs = tested(one.length > two.length ? one : two).map((row) => row.epoch);
  const accuracy = (value?: number) => (value === undefined ? 'not run' : share(value));
  const scores = masteries.flatMap((result) =>
    Object.entries(SCORED).map(([key, name]) => ({
      agent: result.agent,
      name,
      score: result[key as keyof typeof SCORED],
    })),
  );
  const examples = grouped(two[0].tested ?? 0);
  return {
    checkpoints: {
      caption: `Test accuracy on ${examples} examples`,
      head: ['Epoch', 'Two frames (ours)', 'One frame (ours)', ...(beside ? PAPER_COLUMNS : [])],
      rows: epochs.map((epoch) => [
        epoch,
        accuracy(two[epoch - 1]?.test),
        accuracy(one[epoch - 1]?.test),
        ...(beside ? paperAccuracy(epoch) : []),
      ]),
    },
    ...(!beside && {
      published: {
        caption: "The paper's test accuracy, on 20 heaps",
        head: ['Epoch', ...PAPER_COLUMNS],
        rows: [...Object.keys(published.twoFrame).map(Number), 200].map((epoch) => [epoch, ...paperAccuracy(epoch)]),
      },
    }),
    errors: {
      caption: `The two-frame network's errors on ${examples} test examples`,
      head: [
        'Epoch',
        'Errors',
        'Lowest bit alone',
        ...BITS.map((k) => `Bit ${k} wrong`),
        'Illegal',
        ...(beside ? ['Errors (paper)', 'Lowest bit alone (paper)'] : []),
      ],
      rows: tested(two).map((row) => {
        const theirs = published.errors[row.epoch];
        const ours = ['epoch', 'errors', 'lowestBitOnly', ...BITS.map((k) => `wrongBit${k}`), 'illegal'].map(
          (key) => row[key],
        );
        return beside ? [...ours, theirs?.errors ?? null, theirs?.lowestBitOnly ?? null] : ours;
      }),
    },
    mastery: {
      caption: `Mastery on ${masteries[0].family.description}, in both roles unless one is named (ours only)`,
      head: ['Agent', 'Mastery', 'Verdict', 'Score', 'Passed', 'Method'],
      rows: scores.map(({ agent, name, score }) => [
        agent,
        name,
        score.verdict,
        scoreText(score),
        countText(score),
        methodText(score),
      ]),
    },
    'first-heap': firstHeapTable(masteries),
    witnesses: {
      caption: "The two-frame network's witnesses. Heaps are counted from 0",
      head: ['Mastery', 'Witness'],
      rows: scores
        .filter(({ agent }) => agent === masteries[0].agent)
        .map(({ name, score }) => [name, score.witness ? witnessText(score.witness) : 'None was found.']),
    },
  };
}
