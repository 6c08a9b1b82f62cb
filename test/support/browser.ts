import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { findChromium, HOW_TO_GET_CHROMIUM, launchChromium } from './chromium';

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };

let browser: Browser;

/** A `describe` whose tests may call `openPage`. Without a browser it is skipped, and fails in CI. */
export function describeInBrowser(name: string, defineTests: () => void) {
  const skips = findChromium() === undefined && !process.env.CI;
  if (skips) process.stderr.write(`Skipped the browser tests "${name}". ${HOW_TO_GET_CHROMIUM}\n`);

  describe.skipIf(skips)(name, () => {
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser?.close());
    defineTests();
  });
}

/** A visitor without cookies. An uncaught error or a breach of the CSP fails the test. */
export async function openPage(options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext({
    locale: 'en',
    timezoneId: 'UTC',
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  context.setDefaultTimeout(20_000);

  const faults: string[] = [];
  context.on('weberror', (fault) => faults.push(fault.error().message));
  await context.exposeFunction('reportViolation', (fault: string) => faults.push(fault));
  await context.addInitScript(`addEventListener('securitypolicyviolation', (event) =>
    reportViolation('CSP ' + event.violatedDirective + ' at ' + event.sourceFile))`);

  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return context.newPage();
}

/** Waits until the page answers to clicks and keys. */
export async function hydrated(page: Page) {
  await page.locator('body[data-hydrated]').waitFor({ state: 'attached' });
}

/** Opens a URL, or a path of the site that the page is on, and answers the HTTP status. */
export async function visit(page: Page, target: string) {
  const response = await page.goto(new URL(target, page.url()).href);
  await hydrated(page);
  return response?.status();
}

export async function signIn(page: Page, link: string) {
  if (new URL(link).pathname.startsWith('/sign-in/portal/')) {
    await page.goto(link, { waitUntil: 'commit' });
  } else {
    await visit(page, link);
    await page.locator('button[type=submit]').click();
  }
  await page.waitForURL((url) => !url.pathname.startsWith('/sign-in'));
  await hydrated(page);
}

export async function openSignedIn(link: string, options?: BrowserContextOptions) {
  const page = await openPage(options);
  await signIn(page, link);
  return page;
}

/** Fails unless the text shows in time. */
export async function see(within: Page | Locator, text: string | RegExp) {
  await within.getByText(text).filter({ visible: true }).first().waitFor();
}

const require = createRequire(import.meta.url);
const axeSource = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');

/** The themes differ only in their colours, so the other rules are checked once. */
const axeOptions = {
  dark: { resultTypes: ['violations'], runOnly: ['color-contrast', 'link-in-text-block'] },
  light: { resultTypes: ['violations'] },
};

/** Fails on a serious finding of axe, in either theme. */
export async function expectAccessible(page: Page) {
  for (const frame of page.frames()) {
    if (!(await frame.evaluate(() => 'axe' in window))) await frame.evaluate(axeSource);
  }
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    // A colour on its way to the other theme's has neither's contrast. Waiting for it can hang, as
    // on what is not drawn, so transitions are ended. That may start others, in what inherits.
    await page.evaluate(() => {
      for (let round = 0; round < 50; round++) {
        const running = document.getAnimations().filter((each) => each instanceof CSSTransition);
        if (running.length === 0) return;
        for (const transition of running) transition.finish();
      }
    });
    const violations = await page.evaluate(
      async (options) => (await window.axe.run(document, options)).violations,
      axeOptions[colorScheme],
    );
    const findings = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
    expect(findings, `${page.url()} in ${colorScheme}`).toEqual([]);
  }
}

export async function expectNoSidewaysScroll(page: Page) {
  const excess = await page.evaluate(() => {
    return document.documentElement.scrollWidth - document.documentElement.clientWidth;
  });
  expect(excess, page.url()).toBe(0);
}
