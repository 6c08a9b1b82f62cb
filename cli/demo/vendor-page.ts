// A small page of the vendor's own, on another site than the dashboard, with the portal inside.
import { once } from 'node:events';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { readLogoInto } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { createPortalLink } from '@/lib/identity';
import { withMember } from '@/lib/values/exact-json';
import { escapeHtml } from '@/lib/values/html';
import type { Customer } from './set-up';

export interface VendorPage {
  origin: string;
  /** Until this is called, it answers that the demo is starting. */
  show(ctx: Context, customer: Customer): void;
  close(): void;
}

/** All that a host page needs to do. Reloading makes a new link. */
const hostScript = `
const frame = document.querySelector('iframe');
addEventListener('message', ({ source, origin, data }) => {
  if (source !== frame.contentWindow || origin !== new URL(frame.src).origin) return;
  if (data.type === 'postbode:height') frame.style.height = data.height + 'px';
  if (data.type === 'postbode:expired') document.querySelector('#expired').hidden = false;
});`;

const style = `
body { margin: 0; font: 15px/1.5 system-ui, sans-serif; background: #fff; color: #1c1917 }
header { padding: 16px 32px; background: #1c1917; color: #fff; font-weight: 700 }
main { max-width: 1100px; margin: 0 auto; padding: 8px 16px 48px }
iframe { width: 100%; height: 480px; border: 0; border-radius: 12px; box-shadow: 0 0 0 1px #d6d3d1 }`;

export function vendorPageHtml(productName: string, portalUrl: string): string {
  const name = escapeHtml(productName);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Settings · ${name}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<header>${name}</header>
<main>
  <h1>Settings</h1>
  <p>This page stands for ${name}'s own application. The frame below is the portal.</p>
  <p id="expired" role="alert" hidden>The portal's session has ended. <a href="/">Open it again</a>.</p>
  <iframe src="${escapeHtml(portalUrl)}" title="Webhooks" allow="clipboard-write"></iframe>
</main>
<script>${hostScript}</script>
</html>`;
}

export async function startVendorPage(): Promise<VendorPage> {
  let makePage = (): Promise<string> => Promise.resolve('The demo is starting.');
  const server = createServer((request, response) => {
    if (request.url !== '/') return void response.writeHead(404).end();
    const headers = { 'Content-Type': 'text/html; charset=utf-8', 'Cache-Control': 'no-store' };
    makePage().then(
      (html) => response.writeHead(200, headers).end(html),
      () => response.writeHead(500).end('No portal link could be made.'),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    origin,
    show(ctx, { product, organization, key }) {
      const email = `visitor@${organization.externalId}.example`;
      const input = { email, role: 'owner', return_url: origin, locale: 'en', theme: 'light' };
      makePage = async () => {
        const { url } = await createPortalLink(ctx, key.actor, organization, input);
        return vendorPageHtml(product.name, url);
      };
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** A product that has one of these two modes gets both, so that the demo can show both. */
function withPolling(productText: string): string {
  const { modes } = JSON.parse(productText) as { modes: string[] };
  if (!modes.includes('event') && !modes.includes('poll')) return productText;
  return withMember(
    productText,
    'modes',
    JSON.stringify([...new Set([...modes, 'event', 'poll'])]),
  );
}

/** Copies of checked product files, with a public catalog, which the vendor's page may frame. */
export async function copyForFraming(from: string, to: string, origin: string): Promise<void> {
  await rm(to, { recursive: true, force: true });
  await mkdir(to, { recursive: true });
  for (const name of await readdir(from)) {
    if (!/^[^.].*\.json$/i.test(name)) continue;
    const read = readLogoInto(new TextDecoder().decode(await readFile(join(from, name))), from);
    if ('faults' in read) throw new Error(`The logo of ${name} cannot be read.`);
    const framed = withMember(withPolling(read.text), 'embedOrigins', JSON.stringify([origin]));
    await writeFile(join(to, name), withMember(framed, 'publicCatalog', 'true'));
  }
}
