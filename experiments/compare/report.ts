import { basename, resolve } from 'node:path';
import { describeFamily, type Role } from '../../src/game/family.js';
import { checkRules, type RulesRecord, rulesInWords, rulesName } from '../../src/game/rules.js';
import { isBitwise } from '../../src/model/bitwise.js';
import { isMachine } from '../../src/model/machine.js';
import { NETWORK_FORMAT, type Network } from '../../src/model/recurrent/network.js';
import { solutionOf } from '../../src/solution/solution.js';
import { counted, grouped } from '../../src/support/errors.js';
import { type Content, html, list } from '../output/html.js';
import { hashList, PAPER, section, writePage } from '../output/page.js';
import { publisher } from '../output/publish.js';
import { automataFigure, besideBouton } from './figures/automata.js';
import { classesFigure } from './figures/classes.js';
import { accuracyFigure, learningFigure } from './figures/curves.js';
import { driftFigure } from './figures/drift.js';
import { stateGroups, statesFigure, unitGroups, unitsFigure } from './figures/inside.js';
import { widthsFigure } from './figures/widths.js';
import { byProminence, failsBeyond, findingsOf, kindOf } from './findings.js';
import { comparisonFiles } from './folder.js';
import { masteryData, masteryHtml, summaryTable, TABLE_STYLE, verdictHtml } from './mastery-table.js';
import { playSection } from './play/page.js';
import { policySection } from './policy-table.js';
import type { ComparedAgent, Entry, Scoring } from './score.js';
import { WITNESS_STYLE, witnessCards, witnessId } from './witnesses.js';

const STYLE = `${TABLE_STYLE}${WITNESS_STYLE}
h1,h3,li,figcaption{overflow-wrap:anywhere}
.findings{list-style:none;padding:0}
.findings li{margin-bottom:.7rem}
.findings small{display:block;line-height:1.4;margin-top:.2rem}
.findings .lead{font-size:1.1rem;background:#eef6fb;border-left:4px solid #005a8e;padding:.75rem;margin-bottom:1.25rem}
@media print{details::details-content{content-visibility:visible}}`;

/** Writes the page, the mastery table and the figures. */
export async function writeReport(folder: string, entries: readonly Entry[], scoring: Scoring): Promise<void> {
  const name = basename(resolve(folder));
  const [tables, { figures }] = [publisher(folder, name), publisher(folder, name, 'figures/')];
  const { family, rules } = scoring;
  const results = entries.map(({ result }) => result);
  const ranked = entries.toSorted((a, b) => byProminence(a.result, b.result));
  const featured = ranked.map(({ result }) => result);
  const rowOf = (result: ComparedAgent) => results.indexOf(result);
  const [automata, drifts, insides]: Content[][] = [[], [], []];
  for (const { result, inside, signs, unstabilised } of ranked) {
    const [{ agent }, position] = [result, rowOf(result) + 1];
    if (isBitwise(inside) && solutionOf(rules).byColumns) {
      const [figure] = await figures(automataFigure(agent, position, inside));
      automata.push(
        html`<p><strong>${agent}</strong>. ${besideBouton(inside)}${!figure && ' It is too large to draw.'}</p>${figure}`,
      );
    }
    if (unstabilised?.format === NETWORK_FORMAT.format && !result.otherRules) {
      const networks = { before: unstabilised as Network, after: inside as Network };
      drifts.push(...(await figures(driftFigure(agent, position, networks, solutionOf(rules, networks.after.bits)))));
    }
    if (!isMachine(inside) || !result.learned) continue;
    const drawn =
      rules === 'nim'
        ? [
            unitsFigure(agent, position, unitGroups(signs ?? [], inside.bits)),
            statesFigure(agent, position, stateGroups(inside)),
          ]
        : [inside.bits === family.bits ? classesFigure(agent, position, inside, solutionOf(rules, family.bits)) : null];
    insides.push(...(await figures(...drawn)));
  }
  const accuracy = await figures(widthsFigure(featured, rules), accuracyFigure(featured, scoring));
  const [learning] = await figures(learningFigure(ranked, rules));
  // The page shows a fuller table than the one for a paper.
  tables.table('mastery', summaryTable(results), { data: results.flatMap(masteryData) });
  const play = playSection(ranked, rules);
  const witnesses = featured.flatMap((result) => witnessCards(result, rowOf(result), solutionOf(rules)));
  const findings = featured.map((result) => finding(result, rowOf(result)));
  const body = [
    introduction(scoring),
    section('findings', 'Findings', html`<ul class="findings">${findings}</ul>`),
    drifts.length > 0 && section('drift', 'Why stabilising matters', DRIFT, drifts),
    section('automata', 'The machine, drawn', automata),
    play?.body,
    section('mastery', 'Three kinds of mastery', MASTERY, masteryHtml(results)),
    section('accuracy', 'Smaller and larger boards', accuracy),
    policySection(featured, tables),
    learning && section('learning', 'Training', learning, list(featured.flatMap(cost))),
    insides.length > 0 && section('inside', 'Inside the rounded networks', INSIDE, insides),
    witnesses.length > 0 &&
      section('witnesses', 'Where they go wrong', WITNESSES, html`<div class="witnesses">${witnesses}</div>`),
    section('sources', 'Data and sources', sources(results, scoring)),
  ];
  const game = rules === 'nim' ? 'NIM' : rules === 'misere' ? 'misère NIM' : `the game ${rulesName(rules)}`;
  const title = `Who masters ${game} on ${describeFamily(family)}?`;
  writePage(comparisonFiles(folder).report, { title, body, style: STYLE + (play?.style ?? ''), script: play?.script });
}

const SEATS: Readonly<Record<Role, string>> = {
  first: 'moving first',
  second: 'moving second',
  both: 'moving first or second',
};

function gameText(record: RulesRecord): Content {
  if (record === 'nim') {
    return html`In NIM two players take turns to remove stones from one heap, and whoever cannot move loses.
The XOR of the heap sizes, written in binary, is the <strong>nim-sum</strong>. The player to move can force a win exactly
when it is not 0, and a <strong>winning move</strong> is one that makes it 0. That is Bouton's rule.`;
  }
  return html`Two players take turns. ${rulesInWords(checkRules(record))} A <strong>winning move</strong> leaves the opponent lost against best play.
The paper's controllers, such as replay, play ordinary NIM whatever the rules.`;
}

function introduction({ family, role, rules }: Scoring): Content {
  return html`<p>${gameText(rules)} An agent has <strong>strong mastery</strong> if it plays a winning move whenever there is one.</p>
<p>Here each agent is judged in games that start from ${describeFamily(family)}, ${SEATS[role]}.
A heap of ${counted(family.bits, 'bit')} holds 0 to ${grouped(2 ** family.bits - 1)} stones.</p>`;
}

/** A claim about a learner stands with what it was told, and what was built into it. */
const finding = (result: ComparedAgent, i: number) =>
  html`<li${result.learned && result.everyBoard?.verdict === 'proved' && html` class="lead"`}>${verdictHtml(result.strong.verdict, witnessId(result, i, 'strong'))}
${failsBeyond(result) && html`here, ${verdictHtml('refuted', witnessId(result, i, 'everyHeapCount'))} beyond:`}
<strong>${result.agent}</strong>${kindOf(result)}. ${findingsOf(result).join(' ')}
${result.learned && html`<small>${result.about}</small>`}</li>\n`;

const MASTERY = html`<p>Strong mastery is a winning move on every winning board, weak mastery is winning every game that can be won,
and restoration mastery is answering each move away from a lost board with one back to it. Strong mastery implies the other two.
A percentage is the share of items that pass; mastery takes all of them.</p>`;

function cost({ agent, training, feed }: ComparedAgent): Content[] {
  if (!training) return [];
  const { parameters, steps, tokens, lookaheadTokens } = training.outcome;
  const read = feed ? `${counted(tokens, 'token')} (a token is a heap or a separator)` : counted(tokens, 'example');
  const lookahead = lookaheadTokens ? `, and read ${grouped(lookaheadTokens)} more to look one move ahead` : '';
  return [
    html`<strong>${agent}</strong> has ${counted(parameters, 'parameter')}. It trained for ${counted(steps, 'step')}
on ${read}${lookahead}.`,
  ];
}

const DRIFT = html`<p>An ordinary recurrent network can play well on random boards and still leak what it holds, a little with each heap.
The last phase of its training, stabilising, makes it restore its state at each step. Its equations stay the same and nothing is rounded.</p>`;

const INSIDE = html`<p>Rounding makes each unit of a network exactly one bit. That leaves a machine with finitely many states,
which is what plays and is scored. These figures are computed from that machine.</p>`;

const WITNESSES = html`<p>A witness is a legal game that ends with the agent missing a winning move. Each was replayed on the agent
before it was put here. Each heap has its size below it, and then its number, counted from 0; hollow stones were just taken.
Against strong and restoration mastery, earlier moves on the agent's side need not be ones that it would choose.</p>`;

function sources(results: readonly ComparedAgent[], { seed }: Scoring): Content {
  return html`<p>The seed was ${seed}. <a href="comparison.json">comparison.json</a> holds the settings and every result, with exact
counts and whole witnesses.</p>
${hashList(results.map(({ agent, producedBy }) => [agent, producedBy.modelHash]))}
<p>The three masteries are from ${PAPER}.</p>`;
}
