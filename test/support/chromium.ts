import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** The headless shell comes first, as it opens a page for a third of the processor time. */
const programNames = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
];

export const HOW_TO_GET_CHROMIUM =
  'Install Chromium (apt-get install chromium-headless-shell), or set POSTBODE_CHROMIUM to a Chromium or Chrome.';

export function findChromium(): string | undefined {
  if (process.env.POSTBODE_CHROMIUM) return process.env.POSTBODE_CHROMIUM;
  const folders = (process.env.PATH ?? '').split(delimiter);
  return programNames
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
}

/** It can reach nothing but loopback. */
export function launchChromium() {
  const executablePath = findChromium();
  if (executablePath === undefined) throw new Error(`No browser was found. ${HOW_TO_GET_CHROMIUM}`);
  return chromium.launch({
    executablePath,
    args: [
      '--disable-background-networking',
      '--no-proxy-server',
      // Imitating a graphics card takes more processor time than drawing without one.
      '--disable-gpu',
      '--disable-software-rasterizer',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
    ],
  });
}
