import { rolloutOutcome, shootout } from '../../agents/constructed/rollout.js';
import { type ImitationConfig, learnedOutcomes } from '../../agents/learned/methods/imitation/imitation.js';
import { policyOf } from '../../agents/learned/models/mlp.js';
import { loadOps } from '../../agents/learned/tensor/backend.js';
import type { StoredModel } from '../../agents/learned/trainer.js';
import { type Board, randomBoard } from '../../src/game/board.js';
import { isWinning, nimSum } from '../../src/solution/solution.js';
import { grouped } from '../../src/support/errors.js';
import { randomStream } from '../../src/support/random.js';
import { along, chanceLayers, coloured } from '../output/chart.js';
import type { Figure } from '../output/figure.js';
import { COLOURS } from '../output/theme.js';
import { atLeast, between, type Check, exactly, type Findings, type Job, share } from './findings.js';
import { PUBLISHED_SHOOTOUT as published } from './published.js';
import { trainRuns } from './runs.js';

const HEADS = [0, 1, 2, 3];
const SIZES = {
  quick: { heaps: 10, examples: 50_000, epochs: 8, boards: 2000 },
  paper: { heaps: 20, examples: 200_000, epochs: 12, boards: 2000 },
};

/** For 4 bits: 8 of the 15 non-zero nim-sums are odd, and head j is the first to answer 1 for 2^(3 - j) of them. */
const THEORY = {
  oneHead: { rollouts: 1, accuracy: 23 / 30, recall: 8 / 15 },
  allHeads: { rollouts: 43 / 15, accuracy: 1, recall: 1 },
};
/** The standard deviation of the rollouts that one winning board takes. */
const ROLLOUT_SPREAD = Math.sqrt(58 / 15 - (26 / 15) ** 2);

/** Winning and losing boards in turn, each uniform among its kind. */
export function balancedBoards(heaps: number, bits: number, count: number): Board[] {
  const random = randomStream(0, 'shootout test');
  const boards: Board[] = [];
  while (boards.length < count) {
    const board = randomBoard(heaps, bits, random);
    if (boards.length % 2 === 1) boards.push(board.with(0, board[0] ^ nimSum(board)));
    else if (isWinning(board)) boards.push(board);
  }
  return boards;
}

/** `outcomes[j][i]` is 1 if the first player wins head j's rollout on board i. */
export function scoreShootouts(boards: readonly Board[], outcomes: readonly (readonly number[])[]) {
  const mean = (values: readonly (number | boolean)[]) =>
    values.reduce<number>((sum, value) => sum + Number(value), 0) / values.length;
  function score(heads: number) {
    const calls = boards.map((board, i) => ({
      ...shootout(heads, (head) => outcomes[head][i]),
      truth: isWinning(board),
    }));
    return {
      rollouts: mean(calls.map((call) => call.rollouts)),
      accuracy: mean(calls.map((call) => call.winning === call.truth)),
      recall: mean(calls.filter((call) => call.truth).map((call) => call.winning)),
    };
  }
  const matching = (ofHead: readonly number[], wanted: (board: Board) => number) =>
    mean(boards.map((board, i) => ofHead[i] === wanted(board)));
  const agreement = outcomes.map((ofHead, head) => matching(ofHead, (board) => rolloutOutcome(board, head)));
  // A head that parts from its teacher may still give the XOR of some bits of the nim-sum, which serves a shootout as well.
  const channels = outcomes.map((ofHead) =>
    Array.from({ length: 2 ** HEADS.length - 1 }, (_, i) => HEADS.filter((k) => ((i + 1) >> k) & 1))
      .map((bits) => ({
        bits,
        fit: matching(ofHead, (board) => bits.reduce((xor, k) => xor ^ ((nimSum(board) >> k) & 1), 0)),
      }))
      .reduce((best, channel) => (channel.fit > best.fit ? channel : best)),
  );
  return { oneHead: score(1), allHeads: score(outcomes.length), agreement, channels };
}

type Scores = ReturnType<typeof scoreShootouts>;

async function scoreLearned({ config, weights }: StoredModel, boards: readonly Board[], job: Job): Promise<Scores> {
  const ops = await loadOps();
  const outcomes = HEADS.map((head) => {
    const policy = policyOf(ops, config as ImitationConfig, weights, head);
    const played = learnedOutcomes(policy, boards);
    policy.dispose();
    job.onProgress?.({ task: 'playing out the heads', done: head + 1, total: HEADS.length });
    return played;
  });
  return scoreShootouts(boards, outcomes);
}

function checksOf(exact: Scores, learned: Scores, winningBoards: number): Check[] {
  const near = (what: string, measured: number, theory: number, spread: number) => {
    const margin = (3 * spread) / Math.sqrt(winningBoards);
    return between(`${what} (theory ± 3 standard errors)`, measured, theory - margin, theory + margin);
  };
  const { recall, accuracy } = THEORY.oneHead;
  const spread = Math.sqrt(recall * (1 - recall));
  return [
    ...Object.entries({ Exact: exact, Learned: learned }).flatMap(([kind, { oneHead, allHeads }]) => [
      near(`${kind}, one head: recall`, oneHead.recall, recall, spread),
      near(`${kind}, one head: accuracy`, oneHead.accuracy, accuracy, spread / 2),
      near(`${kind}, all heads: mean rollouts`, allHeads.rollouts, THEORY.allHeads.rollouts, ROLLOUT_SPREAD / 2),
    ]),
    exactly('Exact, all heads: accuracy', exact.allHeads.accuracy, 1),
    atLeast('Learned, all heads: accuracy', learned.allHeads.accuracy, 0.995),
    ...[0, 1].map((j) => atLeast(`Learned head ${j}: agreement with the exact head`, learned.agreement[j], 0.995)),
  ];
}

const LEARNED = 'ours, learned';
const PAPER = 'paper (N = 20)';
const COLOUR_OF = { 'ours, exact': COLOURS.sky, [LEARNED]: COLOURS.blue, [PAPER]: COLOURS.grey, theory: COLOURS.black };

/** Bars of `value` for each `source`, in groups by the field `group`. */
function bars({ group, axis, ...figure }: Omit<Figure, 'spec'> & { group: string; axis: string }): Figure {
  const shown = Object.entries(COLOUR_OF).filter(([source]) => figure.data.some((datum) => datum.source === source));
  const color = coloured('source', Object.fromEntries(shown));
  const encoding = {
    x: { field: group, type: 'nominal', sort: null, title: null, axis: { labelAngle: 0 } },
    xOffset: { field: 'source', sort: color.scale.domain },
    y: along({ field: 'value', title: axis, scale: 'share' }),
    color,
  } as const;
  return { ...figure, spec: { layer: [{ mark: 'bar', encoding }, ...chanceLayers(0.5)] } };
}

const CLASSIFIERS = [
  ['oneHead', 'One head'],
  ['allHeads', 'All heads'],
] as const;

const sourcesOf = (exact: Scores, learned: Scores) =>
  Object.entries({ 'ours, exact': exact, [LEARNED]: learned, [PAPER]: published, theory: THEORY });

function shootoutFigures(exact: Scores, learned: Scores): Figure[] {
  const sources = sourcesOf(exact, learned);
  const matched = Object.entries({ [LEARNED]: learned, [PAPER]: published });
  return [
    bars({
      name: 'accuracy',
      title: 'Telling winning boards from losing ones',
      caption: 'One exact head sees only the lowest bit of the nim-sum; four see all of it.',
      data: CLASSIFIERS.flatMap(([key, heads]) =>
        sources.map(([source, scores]) => ({ heads, source, value: scores[key].accuracy })),
      ),
      group: 'heads',
      axis: 'Accuracy',
    }),
    bars({
      name: 'agreement',
      title: "Learned rollouts with the exact head's winner",
      caption: 'A head that has learned nothing of the winner scores about one half.',
      data: matched.flatMap(([source, { agreement }]) =>
        agreement.map((value, j) => ({ head: `Head ${j}`, source, value })),
      ),
      group: 'head',
      axis: 'Share of test boards',
    }),
  ];
}

export async function run(job: Job, { boards: count, ...size } = SIZES[job.scale]): Promise<Findings> {
  const [model] = await trainRuns(job, { heads: { method: 'imitation', bits: HEADS.length, ...size } });
  const boards = balancedBoards(size.heaps, HEADS.length, count);
  const outcomes = HEADS.map((head) => boards.map((board) => rolloutOutcome(board, head)));
  const exact = scoreShootouts(boards, outcomes);
  const learned = await scoreLearned(model, boards, job);
  const sources = sourcesOf(exact, learned);
  const xorText = ({ bits }: Scores['channels'][number]) => bits.map((k) => `bit ${k}`).join(' ⊕ ');
  return {
    title: `Experiment 2: shootouts on ${size.heaps} heaps of 4 bits`,
    setup: [
      `A shootout plays the game out with one head after another, and calls the board winning at the first rollout that the first player wins. It is tested on ${grouped(count)} boards, half of them winning.`,
      `A four-head MLP imitates the exact heads for ${size.epochs} epochs of ${grouped(size.examples)} boards, with one seed. The paper does not say how its training boards were drawn; ours are uniform. In a rollout a learned head plays its best legal move.`,
      ...(job.scale === 'quick'
        ? ["This is the quick scale. The paper's values are for 20 heaps and more training."]
        : []),
    ],
    figures: shootoutFigures(exact, learned),
    tables: {
      shootouts: {
        caption: `Shootouts on ${grouped(count)} boards`,
        head: ['Classifier', 'Source', 'Mean rollouts', 'Accuracy', 'Recall of winning boards'],
        rows: CLASSIFIERS.flatMap(([key, heads]) =>
          sources.map(([source, { [key]: score }]) => [
            heads,
            source,
            ...[score.rollouts, score.accuracy, score.recall].map((value) => share(value, 4)),
          ]),
        ),
      },
      heads: {
        caption:
          "Learned heads: the share of boards with the exact head's winner, and the XOR of nim-sum bits that fits their winners best",
        head: ['Head', 'Agreement (ours)', 'Agreement (paper)', 'Exact head gives', 'Best fit (ours)', 'Share it fits'],
        rows: HEADS.map((j) => [
          j,
          share(learned.agreement[j], 4),
          published.agreement[j],
          xorText(exact.channels[j]),
          xorText(learned.channels[j]),
          share(learned.channels[j].fit, 4),
        ]),
      },
    },
    checks: checksOf(exact, learned, Math.ceil(count / 2)),
    ours: { config: model.config, epochs: model.metrics, boards: count, theory: THEORY, exact, learned },
    published,
  };
}
