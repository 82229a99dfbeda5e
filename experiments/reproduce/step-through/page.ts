import { FEEDS } from '../../../src/agent/agent.js';
import { packageFile, readText } from '../../../src/io/files.js';
import { html } from '../../output/html.js';
import { FORM_STYLE, type Page, section } from '../../output/page.js';
import { PUBLISHED_TRACE } from '../published.js';

const STYLE = `${FORM_STYLE}
.beside{display:flex;flex-wrap:wrap;gap:0 2.5rem}
.beside>div{flex:1 1 20rem;min-width:0}
#state{scroll-margin:.5rem}
#position{flex:1 1 3rem;min-width:0}
#tokens{position:relative;display:flex;gap:.25rem;overflow-x:auto;list-style:none;margin:0;padding:0 0 .4rem;font-family:ui-monospace,monospace}
#tokens li{flex:none;padding:.15rem .5rem;border:1px solid #bbb;cursor:pointer;background:#eee}
#tokens [aria-current]{background:#005a8e;border-color:#005a8e;color:#fff}
#tokens [aria-current]~li{background:none}
#now{min-height:3.1em;margin:.25rem 0}
#state table{width:100%;table-layout:fixed}
#state :is(th,td){padding:.3rem}
#state thead th:first-child{width:6rem}
#registers td{overflow-wrap:anywhere}
#registers .changed{background:#e2f1fb;font-weight:700}
#meanings{display:grid;grid-template-columns:auto 1fr;gap:0 .75rem;font-size:.9rem}`;

/** The markup that `browser.ts` drives, with that script as the build bundled it. */
export function stepThrough(): Omit<Page, 'title'> {
  const controls = html`<form id="choose" autocomplete="off">
<label class="wide">Game<input id="game" value="${PUBLISHED_TRACE.game}" aria-describedby="hint fault" spellcheck="false"></label>
<label>Controller<select id="controller"></select></label>
<label>Feed<select id="feed">${FEEDS.map((feed) => html`<option>${feed}</option>`)}</select></label>
<button>Run</button>
</form>
<p id="hint"><small>Type the boards of a game in order, with a space between boards. The controller is to move on the last one.
The decision feed gives it only the boards where it is to move; post-move gives it all. Outside the fields above, ← and → step.</small></p>
<p id="fault" role="alert"></p>
<noscript><p>Stepping needs JavaScript. The table below holds the paper's example.</p></noscript>
<div id="stepper" hidden>
<p id="setting"></p>
<div class="beside"><div><div id="state">
<div class="controls">
<button id="first">First</button><button id="back">Back</button><button id="next">Next</button><button id="last">Last</button>
<input id="position" type="range" min="1" aria-label="Token" autocomplete="off">
</div>
<ol id="tokens" aria-label="Tokens" tabindex="-1"></ol>
<p id="now" role="status"></p>
<table>
<thead><tr><th scope="col">Register</th><th scope="col">Before</th><th scope="col">After</th></tr></thead>
<tbody id="registers"></tbody>
</table>
</div></div>
<div>
<h3>What the registers hold</h3>
<dl id="meanings"></dl>
<h3>Outputs so far</h3>
<ul id="outputs"></ul>
</div></div>
</div>`;
  return {
    body: section('step-through', 'Step through a game', controls),
    style: STYLE,
    script: readText(packageFile('dist/experiments/reproduce/step-through/bundle.js')),
  };
}
