import { createHash } from 'node:crypto';
import { writeStored } from '../../src/io/files.js';
import { provenance, provenanceText } from '../../src/io/provenance.js';
import { type Content, type Html, html, list, trusted } from './html.js';
import { type Terms, withTerms } from './terms.js';

export interface Page {
  readonly title: string;
  readonly body: Content;
  /** More CSS. Like `script`, it is the project's own text and never a user's. */
  readonly style?: string;
  /** The one script that the page may run, after its body. */
  readonly script?: string;
  /** Words of its own to define, beside those that every page knows. */
  readonly terms?: Terms;
}

const STYLE = `
*{box-sizing:border-box}
body{margin:0 auto;padding:1.5rem 1rem 3rem;max-width:62rem;color:#1c1c1c;background:#fff;
  font:1rem/1.55 system-ui,sans-serif;overflow-wrap:break-word}
h1{font-size:clamp(1.5rem,5vw,2.1rem);line-height:1.2;margin:.5rem 0 1rem}
h2{font-size:1.35rem;line-height:1.25;margin:2.75rem 0 .75rem;padding-top:1rem;border-top:1px solid #ddd}
h3{font-size:1.05rem;margin:1.75rem 0 .4rem}
p,ul,ol,dl,figcaption{max-width:46rem}
a{color:#005a8e}
code,pre{font:.9em ui-monospace,monospace;overflow-wrap:anywhere}
pre{white-space:pre-wrap;background:#f5f5f5;padding:.75rem}
a.term{color:inherit;text-decoration-style:dotted}
nav ul{display:flex;flex-wrap:wrap;gap:.25rem 1.25rem;list-style:none;padding:0}
:target{scroll-margin-top:1rem}
summary{cursor:pointer}
dt{font-weight:600}
dd{margin:0 0 .6rem}
small,figcaption,caption,footer,.files{color:#505050;font-size:.875rem}
footer{margin-top:3rem;overflow-wrap:anywhere}
.files{margin:.25rem 0 1.5rem}
.files a{padding:.3rem 0}
.table+.files{margin-top:-.5rem}
figure{margin:1.5rem 0}
img{max-width:100%;height:auto}
:focus-visible{outline:2px solid #0072b2;outline-offset:2px}
.table{overflow-x:auto;margin:1rem 0}
table{border-collapse:collapse;font-size:.925rem;font-variant-numeric:tabular-nums}
caption{text-align:left;padding-bottom:.5rem;max-width:calc(100vw - 2rem)}
th,td{padding:.45rem .9rem .45rem 0;text-align:left;vertical-align:top;border-bottom:1px solid #ddd}
thead th{border-bottom:2px solid #555;vertical-align:bottom}
@media screen and (max-width:600px){
  .cards :is(table,caption,tbody,tr,th,td){display:block;border:0}
  .cards thead{display:none}
  .cards tbody tr{border-top:1px solid #bbb;padding:.5rem 0}
  .cards :is(th,td){padding:.2rem 0}
  .cards td{display:flow-root;padding-left:6.75rem}
  .cards td::before{content:attr(data-label);float:left;margin-left:-6.75rem;width:6.5rem;color:#505050}
}
@media print{
  html{font-size:10pt}
  body{max-width:none;padding:0;print-color-adjust:exact}
  figure,tr{break-inside:avoid}
  h2,h3,caption{break-after:avoid}
  .table{overflow:visible}
}`;

/** For pages with fields and buttons. */
export const FORM_STYLE = `
form,.controls{display:flex;flex-wrap:wrap;gap:.5rem;align-items:end;margin:.75rem 0}
label{display:flex;flex-direction:column;font-size:.875rem;color:#505050}
label.wide{flex:1 1 14rem}
input,select,button{font:1rem system-ui,sans-serif;min-height:2.5rem;color:#1c1c1c}
input:not([type=range]),select,button{padding:0 .6rem}
[aria-invalid=true]{border:2px solid #a33000}
[role=alert]{color:#a33000;font-weight:600;overflow-wrap:anywhere}
button:is([aria-disabled=true],:disabled){color:#767676}
[hidden]{display:none!important}`;

/** With this many sections, a page gets a list of them before the first. */
const LONG = 4;

function withContents({ markup }: Html): Html {
  const headings = [...markup.matchAll(/<h2 id="([^"]*)">(.*?)<\/h2>/g)];
  if (headings.length < LONG) return trusted(markup);
  const links = headings.map(([, id, heading]) => `<li><a href="#${id}">${heading}</a></li>`).join('');
  return trusted(markup.replace('<section', (tag) => `<nav aria-label="Contents"><ul>${links}</ul></nav>\n${tag}`));
}

/** One file that needs nothing else. Its policy forbids every request, and every script but its own. */
export function makePage({ title, body, style = '', script, terms }: Page): string {
  const { linked, definitions } = withTerms(html`<h1>${title}</h1>\n${body}`, terms);
  const glossary = definitions.length > 0 && section('terms', 'Terms', html`<dl>${definitions}</dl>`);
  const scripts = script ? `; script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'` : '';
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'${scripts}`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>${trusted(STYLE + style)}</style>
</head>
<body>
<main>
${withContents(html`${linked}${glossary}`)}
</main>
<footer>Written by ${provenanceText(provenance())}.</footer>
${script && html`<script>${trusted(script)}</script>`}
</body>
</html>
`.markup;
}

export function writePage(path: string, page: Page): void {
  writeStored(path, makePage(page));
}

/** A part of a page under a heading, which `#id` links to. Without content there is none. */
export function section(id: string, heading: string, ...content: Content[]): Content {
  const inside = html`${content}`;
  return (
    inside.markup && html`<section aria-labelledby="${id}">\n<h2 id="${id}">${heading}</h2>\n${inside}\n</section>\n`
  );
}

/** The hashes of the models behind a page, by name. */
export function hashList(models: readonly (readonly [name: string, hash: string | null])[]): Content {
  const items = list(models.flatMap(([name, hash]) => (hash ? html`${name}: <code>${hash}</code>` : [])));
  return items && html`<details><summary>SHA-256 of each model</summary>${items}</details>`;
}

export const PAPER = html`Søren Riis, <cite>Overcoming a Learning Bottleneck in Impartial Games: A Circuit Complexity
Approach</cite> (2026, <a href="https://doi.org/10.5281/zenodo.23289503">doi:10.5281/zenodo.23289503</a>)`;
