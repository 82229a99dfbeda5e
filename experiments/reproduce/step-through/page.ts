import { FEEDS } from '../../../src/agent/agent.js';
import { packageFile, readText } from '../../../src/io/files.js';
import { html } from '../../output/html.js';
import { type Page, section } from '../../output/page.js';
import { PUBLISHED_TRACE } from '../published.js';

const STYLE = `
form,.controls{display:flex;flex-wrap:wrap;gap:.6rem;align-items:end;margin:.75rem 0}
label{display:flex;flex-direction:column;font-size:.875rem;color:#505050}
label.wide{flex:1 1 14rem}
input,select,button{font:1rem system-ui,sans-serif;min-height:2.5rem;color:#1c1c1c}
#game,select,button{padding:0 .7rem}
#game[aria-invalid=true]{border:2px solid #a33000}
#fault{color:#a33000;font-weight:600;overflow-wrap:anywhere}
#position{flex:1 1 10rem}
button[aria-disabled=true]{color:#767676}
#tokens{display:flex;flex-wrap:wrap;gap:.25rem;list-style:none;padding:0;max-width:none;font-family:ui-monospace,monospace}
#tokens li{padding:.15rem .5rem;border:1px solid #bbb;cursor:pointer;background:#eee}
#tokens [aria-current]{background:#005a8e;border-color:#005a8e;color:#fff}
#tokens [aria-current]~li{background:none}
#registers td{font-family:ui-monospace,monospace;min-width:5rem}
#registers .changed{background:#e2f1fb;font-weight:700}
[hidden]{display:none}`;

/** The markup that `browser.ts` drives, with that script as the build bundled it. */
export function stepThrough(): Omit<Page, 'title'> {
  const controls = html`<form id="choose">
<label class="wide">Game<input id="game" value="${PUBLISHED_TRACE.game}" aria-describedby="hint fault" autocomplete="off" spellcheck="false"></label>
<label>Controller<select id="controller"></select></label>
<label>Feed<select id="feed">${FEEDS.map((feed) => html`<option>${feed}</option>`)}</select></label>
<button>Run</button>
</form>
<p id="hint"><small>Type the boards of a game in order. The controller is to move on the last one. The decision feed gives it
only the boards where it is to move; post-move gives it all. Outside the fields above, ← and → step.</small></p>
<p id="fault" role="alert"></p>
<noscript><p>Stepping needs JavaScript. The table below holds the paper's example.</p></noscript>
<div id="stepper" hidden>
<p id="setting"></p>
<div class="controls">
<button id="first">First</button><button id="back">Back</button><button id="next">Next</button><button id="last">Last</button>
<input id="position" type="range" min="1" aria-label="Token">
</div>
<ol id="tokens" aria-label="Tokens"></ol>
<p id="now" role="status"></p>
<div class="table"><table>
<thead><tr><th scope="col">Register</th><th scope="col">Before</th><th scope="col">After</th></tr></thead>
<tbody id="registers"></tbody>
</table></div>
<h3>Outputs so far</h3>
<ul id="outputs"></ul>
</div>`;
  return {
    body: section('step-through', 'Step through a game', controls),
    style: STYLE,
    script: readText(packageFile('dist/experiments/reproduce/step-through/bundle.js')),
  };
}
