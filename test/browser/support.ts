import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { dashboard } from '../support/dashboard.ts';

function executable() {
  if (process.env.CHROMIUM) return process.env.CHROMIUM;
  try {
    return execFileSync('sh', ['-c', 'command -v chromium || command -v chromium-browser'], {
      encoding: 'utf8',
    }).trim();
  } catch {
    throw new Error('These tests need Chromium. Put it on PATH, or name it in CHROMIUM.');
  }
}

/** A page in a browser of its own. `faults` collects script errors, policy violations and requests that leave `origin`. */
export async function browse(origin: string, options = {}) {
  const browser = await chromium.launch({ executablePath: executable(), args: ['--disable-gpu', '--disable-quic'] });
  onTestFinished(() => browser.close());
  const context = await browser.newContext({
    viewport: { width: 1280, height: 720 },
    reducedMotion: 'reduce',
    ...options,
  });
  const page = await context.newPage();
  // The test provider's own pages ask for a font from outside.
  await page.route(
    ({ hostname }) => hostname !== '127.0.0.1' && hostname !== 'localhost',
    (route) => route.abort(),
  );
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('request', (request) => request.url().startsWith(`${origin}/`) || faults.push(request.url()));
  await page.exposeFunction('reportViolation', (text) => faults.push(text));
  await page.addInitScript(() =>
    document.addEventListener('securitypolicyviolation', (event) =>
      window.reportViolation(`${event.violatedDirective}: ${event.sample}`),
    ),
  );
  return {
    page,
    faults,
    press: (name: string) => page.getByRole('button', { name, exact: true }).last().click(),
    follow: (name: string | RegExp) => page.getByRole('link', { name }).first().click(),
    sees: (text: string | RegExp, within = 'body') => page.locator(within).getByText(text).first().waitFor(),
  };
}

export const PHONE = { viewport: { width: 375, height: 720 }, isMobile: true, hasTouch: true };

/** The project's dashboard, signed in. `sent` lists the commands that the page has sent, apart from its queries. */
export async function opened(project, options = {}) {
  const { origin, address } = await dashboard(project);
  const browser = await browse(origin, options);
  const { page } = browser;
  await page.addInitScript(() => {
    const { fetch } = window;
    window.commands = [];
    window.fetch = (path, request) => {
      if (path === '/api/commands') window.commands.push(JSON.parse(request.body).type);
      return fetch(path, request);
    };
  });
  await page.goto(address);
  await page.locator('.tasks').waitFor();
  const sent = async () =>
    (await page.evaluate(() => window.commands)).filter(
      (type) => !/^(journal\.tail|\w+\.diff|task\.attempts|projects\.list|pane\.)/.test(type),
    );
  const button = (name: string) => page.getByRole('button', { name, exact: true }).first();
  /** A double click whose second half comes once the page has changed under it. */
  const doubleClick = async (name: string, changed: () => Promise<unknown>) => {
    await button(name).click();
    await changed();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  };
  const fitsPhone = async () => expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  return { ...browser, fitsPhone, sent, button, doubleClick };
}
