/** Markup that is safe to put in a page as it is. Only `html` and `trusted` make it. */
class Html {
  constructor(readonly markup: string) {}
}

export type { Html };

/** What may stand in a template. Text is escaped, lists are joined, and null, undefined and false leave nothing. */
export type Content = Html | string | number | null | undefined | false | readonly Content[];

/** A template that escapes everything put into it, unless that is itself a template. Quote every attribute. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.reduce((text, part, i) => text + markupOf(values[i - 1]) + part));
}

/** Marks the project's own markup, style or script as safe. Never give it a user's text. */
export function trusted(markup: string): Html {
  return new Html(markup);
}

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join('');
  if (content === null || content === undefined || content === false) return '';
  return String(content).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** Nothing for no items. */
export const list = (items: readonly Content[]) =>
  items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>\n`)}</ul>`;

/** Links to the files of one figure or table. `stem` is their path from the page, without an extension. */
export function fileLinks(stem: string, extensions: readonly string[]): Html {
  const links = extensions.map((extension, i) => {
    const file = `${stem}.${extension}`;
    return html`${i > 0 && ', '}<a href="${file}" aria-label="${file}">${i === 0 ? file : `.${extension}`}</a>`;
  });
  return html`<p class="files">Files: ${links}</p>`;
}
