import { describeFamily, type Role } from '../../src/game/family.js';
import { MASTERIES, type Method, type Verdict } from '../../src/mastery/result.js';
import { MASTERY_MEANINGS, VERDICT_MEANINGS } from '../../src/mastery/text.js';
import { grouped } from '../../src/support/errors.js';
import { type Figure, figureHtml, writeFigure } from '../output/figure.js';
import { type Content, html } from '../output/html.js';
import { section, writePage } from '../output/page.js';
import { writeTable } from '../output/table.js';
import { accuracyFigure, learningFigure } from './figures.js';
import { counted, findingsOf, kindOf } from './findings.js';
import { comparisonFiles, TABLE_NAME } from './folder.js';
import { statesFigure, unitsFigure } from './inside-figures.js';
import { masteryHtml, notesOf, summaryTable, TABLE_STYLE, tidyTable, verdictHtml } from './mastery-table.js';
import type { ComparedAgent, Entry, Scoring } from './score.js';
import { WITNESS_STYLE, witnessesHtml } from './witnesses.js';

const STYLE = `${TABLE_STYLE}${WITNESS_STYLE}
h1,h3,li,figcaption{overflow-wrap:anywhere}
.findings,.glossary{list-style:none;padding:0}
.findings li{margin-bottom:.7rem}
.glossary{font-size:.9rem}
.glossary li{margin-bottom:.3rem}
summary{cursor:pointer}
@media print{details::details-content{content-visibility:visible}}`;

/** Writes the page, the mastery table and the figures. */
export async function writeReport(folder: string, entries: readonly Entry[], scoring: Scoring): Promise<void> {
  const files = comparisonFiles(folder);
  const results = entries.map(({ result }) => result);
  const draw = async (figure: Figure | null) =>
    figure && figureHtml(await writeFigure(files.figures, figure, 'figures/'));
  const insides: Content[] = [];
  for (const [i, { result, inside }] of entries.entries()) {
    if (!inside) continue;
    insides.push(await draw(unitsFigure(result.agent, i + 1, inside.units)));
    insides.push(await draw(statesFigure(result.agent, i + 1, inside.states)));
  }
  // The learners are what a reader came for.
  const featured = results.toSorted((a, b) => Number(b.learned) - Number(a.learned));
  const accuracy = await draw(accuracyFigure(featured));
  const learning = await draw(learningFigure(entries));
  writeTable(folder, TABLE_NAME, summaryTable(results), tidyTable(results));
  const body = [
    introduction(scoring),
    section('findings', 'Findings', html`<ul class="findings">${featured.map(finding)}</ul>`),
    section('mastery', 'Three kinds of mastery', definitions(), masteryHtml(results), glossary(results)),
    accuracySection(results, accuracy),
    learning && section('learning', 'Training', learning, html`<ul>${results.map(cost)}</ul>`),
    insides.length > 0 && section('inside', 'What it learned', INSIDE, insides),
    witnessSection(featured),
    sources(scoring),
  ];
  writePage(files.report, { title: `Who masters NIM on ${describeFamily(scoring.family)}?`, body, style: STYLE });
}

const SEATS: Readonly<Record<Role, string>> = {
  first: 'moving first',
  second: 'moving second',
  both: 'moving first or second',
};

function introduction({ family, role }: Scoring): Content {
  return html`<p>In NIM two players take turns to remove stones from one heap, and whoever cannot move loses.
The XOR of the heap sizes, written in binary, is the <strong>nim-sum</strong>. The player to move can force a win exactly
when it is not 0, and a <strong>winning move</strong> is one that makes it 0. An agent has <strong>strong mastery</strong> if it plays one whenever there is one.</p>
<p>Here each agent is judged in games that start from ${describeFamily(family)}, ${SEATS[role]}.
A heap of ${counted(family.bits, 'bit')} holds 0 to ${grouped(2 ** family.bits - 1)} stones.</p>`;
}

const finding = (result: ComparedAgent) =>
  html`<li>${verdictHtml(result.strong.verdict)} <strong>${result.agent}</strong>${kindOf(result)}. ${findingsOf(result).join(' ')}
${result.learned && 'The table says what it was told, and what was built into it.'}</li>\n`;

const ITEMS = { strong: 'winning boards', weak: 'starting boards', restoration: "the opponent's moves" };

function definitions(): Content {
  const terms = MASTERIES.map(
    (name) => html`<li><strong>${name}</strong>: ${MASTERY_MEANINGS[name]} Its items are ${ITEMS[name]}.</li>`,
  );
  return html`<ul>${terms}</ul>
<p>Strong mastery implies the other two. A percentage is the share of items that pass; mastery takes all of them.</p>`;
}

const METHOD_MEANINGS: Readonly<Record<Method, string>> = {
  exact: 'Every item was tried, after every history that could change the answer.',
  automaton: 'The agent has finitely many states, and a search of them covers every board without listing the boards.',
  sampled:
    'Items were drawn at random, and then unusual boards were tried, which can refute but stay out of the score. ' +
    '“Upper bound only” means that the sample saw just some of the games behind each item, so the true score may be lower.',
};

const FEED_MEANING =
  'Which boards an agent that reads one heap at a time is shown: only those where it is to move (decision), ' +
  'or those after its own moves too (post-move).';

/** Explains the words that the table uses, and no others. */
function glossary(results: readonly ComparedAgent[]): Content {
  const scores = results.flatMap((result) => MASTERIES.map((name) => result[name]));
  const verdicts = (Object.keys(VERDICT_MEANINGS) as Verdict[]).filter((word) =>
    scores.some(({ verdict }) => verdict === word),
  );
  const methods = (Object.keys(METHOD_MEANINGS) as Method[]).filter((word) =>
    scores.some(({ method }) => method === word),
  );
  const notes = results.flatMap((result) =>
    notesOf(result).map((note) => html`<li><strong>${result.agent}</strong>. ${note}</li>`),
  );
  return html`<ul class="glossary">${verdicts.map((word) => html`<li>${verdictHtml(word)} ${VERDICT_MEANINGS[word]}</li>`)}
${methods.map((word) => html`<li><strong>${word}</strong>: ${METHOD_MEANINGS[word]}</li>`)}
${results.some(({ feed }) => feed) && html`<li><strong>feed</strong>: ${FEED_MEANING}</li>`}</ul>
${notes.length > 0 && html`<details><summary>Notes on how the scores were reached</summary><ul>${notes}</ul></details>`}`;
}

function accuracySection(results: readonly ComparedAgent[], figure: Content): Content {
  const errors = results.flatMap(({ agent, accuracyError: error }) =>
    error
      ? html`<p><strong>${agent}</strong> failed on boards of ${counted(error.heaps, 'heap')}, and has no accuracy from there on: <code>${error.message}</code></p>`
      : [],
  );
  return (figure || errors.length > 0) && section('accuracy', 'Shorter and longer boards', figure, errors);
}

function cost({ agent, training }: ComparedAgent): Content {
  if (!training) return null;
  const { parameters, steps, tokens, lookaheadTokens } = training.outcome;
  const read =
    'cell' in training.config
      ? `${counted(tokens, 'token')} (a token is a heap or a separator)`
      : counted(tokens, 'example');
  const lookahead = lookaheadTokens ? `, and read ${grouped(lookaheadTokens)} more to look one move ahead` : '';
  return html`<li><strong>${agent}</strong> has ${counted(parameters, 'parameter')}. It trained for ${counted(steps, 'step')}
on ${read}${lookahead}.</li>`;
}

const INSIDE = html`<p>A rounded network has had its gates set to exactly +1 or −1, and its undecided units dropped. That leaves
a machine with finitely many states, which is what plays and is scored. These figures are computed from that machine.</p>`;

function witnessSection(results: readonly ComparedAgent[]): Content {
  const witnesses = results.flatMap((result) => witnessesHtml(result) ?? []);
  const lead = html`<p>A witness is a legal game that ends with the agent missing a winning move. Each was replayed on the agent
before it was put here. Hollow stones were just taken, and 3 → 1 lowers a heap of three stones to one. Against strong and restoration
mastery, earlier moves on the agent's side need not be ones that it would choose.</p>`;
  return witnesses.length > 0 && section('witnesses', 'Where they go wrong', lead, witnesses);
}

function sources({ seed }: Scoring): Content {
  return section(
    'sources',
    'Data and sources',
    html`<p>The seed was ${seed}. Beside this page, <code>comparison.json</code> holds the settings and every result, with exact
counts and whole witnesses; <code>mastery.csv</code>, <code>.md</code> and <code>.tex</code> hold the table; and <code>figures/</code>
holds each figure as SVG and PNG, with its data as CSV and JSON.</p>
<p>The three masteries are from Søren Riis, <cite>Overcoming a Learning Bottleneck in Impartial Games: A Circuit Complexity
Approach</cite> (2026, <a href="https://doi.org/10.5281/zenodo.23289503">doi:10.5281/zenodo.23289503</a>).</p>`,
  );
}
