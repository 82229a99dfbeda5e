import { basename } from 'node:path';
import { grouped } from '../../../../src/support/errors.js';
import type { StoredModel } from '../../trainer.js';
import type { RecurrentConfig } from './config.js';

const CELL_NAMES: Readonly<Record<string, string>> = {
  gru: 'A GRU',
  lstm: 'An LSTM',
  elman: 'An Elman network',
  product: 'A product network',
};
const CONTROLS = {
  signed: '',
  frozen: 'Its gates were never trained.',
  positive: 'Its gates were confined to [0, 1].',
};

const counted = (count: number, noun: string) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

/** What a network is, what it was told, and which priors it was built with. Every result should be quoted with this. */
export function describeModel({ config, outcome, machine }: StoredModel<RecurrentConfig>): string {
  const network = `${CELL_NAMES[config.cell] ?? `A custom cell (${basename(config.cell)})`} of ${config.units} units`;
  const boards = `at most ${counted(outcome.heaps ?? config.heaps, 'heap')} of ${counted(config.bits, 'bit')}`;
  const priors = [
    !config.feed && 'the state starts afresh at each decision',
    config.readout === 'latch' && 'the state is held while the heaps are read again',
    'each heap bids for its own move',
    config.cell === 'product' && 'the cell multiplies gates, which favours parities',
  ];
  return [
    `${network}, trained on ${config.feed ? `whole games (feed ${config.feed}) of ` : ''}${boards} (seed ${config.seed}).`,
    told(config),
    config.loss && `An extra loss (${basename(config.loss)}) may have told it more.`,
    `Built in: ${priors.filter(Boolean).join('; ')}.`,
    CONTROLS[config.gates],
    machine && `It plays as a rounded machine of ${counted(machine.step.length, 'state')}.`,
    outcome.notRounded && `It could not be rounded: ${outcome.notRounded}.`,
    outcome.stopped === 'limit' && 'Training stopped at its limit, before its own stopping rule was met.',
  ]
    .filter(Boolean)
    .join(' ');
}

function told(config: RecurrentConfig): string {
  if (config.method === 'self-play') {
    const game = config.maxTake ? ` of another game (at most ${counted(config.maxTake, 'stone')} a move)` : '';
    return `It was told only the rules${game} and who wins, and it played against itself.`;
  }
  const diffs = config.memory ? ', and the XOR of consecutive nim-sums' : '';
  return `It was told the winning moves${config.summaryLoss > 0 ? ' and the nim-sum' : ''} of each training board${diffs}.`;
}
