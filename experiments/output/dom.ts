// For the scripts that run in pages.
import { messageOf } from '../../src/support/errors.js';

export const byId = <T extends HTMLElement = HTMLInputElement>(id: string) => document.getElementById(id) as T;

/** Text among the children stays text. */
export function element(tag: string, properties: object, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Runs `action` on what was typed in `field`, and says in `alert` why it failed if it did. */
export function attempt(field: HTMLElement, alert: HTMLElement, lead: string, action: () => void): boolean {
  try {
    action();
    alert.textContent = '';
  } catch (error) {
    alert.textContent = `${lead}: ${messageOf(error)}.`;
  }
  field.setAttribute('aria-invalid', String(alert.textContent !== ''));
  return alert.textContent === '';
}
