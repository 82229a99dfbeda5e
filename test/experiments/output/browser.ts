import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import { onTestFinished, TestRunner } from 'vitest';

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** The path of a program. Without it the test is skipped, or fails if NIMGYM_ALL_TESTS is set. */
export async function findProgram(name) {
  const { stdout: path } = await execa('which', [name], { reject: false });
  if (path) return path;
  if (process.env.NIMGYM_ALL_TESTS) throw new Error(`no ${name} on the PATH`);
  TestRunner.getCurrentTest().context.skip(`no ${name} on the PATH`);
}

/** Opens a file in headless Chromium. `faults` collects errors, dialogs and requests for anything else. */
export async function openPage(path, options = {}) {
  const browser = await chromium.launch({ executablePath: await findProgram('chromium'), args: FLAGS });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ offline: true, ...options });
  const address = pathToFileURL(path).href;
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('dialog', (dialog) => faults.push(`dialog ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => request.url() === address || faults.push(`request ${request.url()}`));
  await page.goto(address);
  return { page, faults };
}

/** The labels that reach past the edge of their figure, in the pictures for wide screens and for phones. */
export const cutOffLabels = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('picture > *')].flatMap((picture) => {
      const bytes = Uint8Array.from(atob((picture.srcset || picture.src).split(',')[1]), (c) => c.charCodeAt(0));
      const parsed = new DOMParser().parseFromString(new TextDecoder().decode(bytes), 'image/svg+xml');
      const svg = document.body.appendChild(parsed.documentElement);
      const edge = svg.getBoundingClientRect();
      const cut = [...svg.querySelectorAll('text:not([opacity="0"])')].filter((text) => {
        const { left, right, top, bottom } = text.getBoundingClientRect();
        const past = Math.max(edge.left - left, right - edge.right, edge.top - top, bottom - edge.bottom);
        return right > left && past > 3;
      });
      svg.remove();
      return cut.map((text) => text.textContent);
    }),
  );
