// What the Set-up page's browser tests share: the built product, a receiver, and an owner.
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import Stripe from 'stripe';
import { afterAll, beforeAll, beforeEach, expect } from 'vitest';
import { openPage, openSignedIn, visit } from '../support/browser';
import { testCa } from '../support/certificates';
import { startInstallation } from '../support/installation';
import { startReceiver, type ReceivedRequest, type Receiver } from '../support/receiver';

type ProductId = 'korzen' | 'kennmarq';

const OWNER = 'owner@acme.example';
export const PATIENCE = { timeout: 30_000 };

const sampleEvents = {
  korzen: (id: string) => ({ type: 'bot', data: { request_id: id, class: 'bot' } }),
  kennmarq: (id: string) => ({ type: 'mark.completed', data: { mark_id: id } }),
};
const plans = { korzen: 'trial', kennmarq: 'standard' };

/** Call it in a `describeInBrowser`. Each test makes an organization of its own. */
export function useStage() {
  const stage = {} as {
    receiver: Receiver;
    /** At another origin. */
    spare: Receiver;
    installation: Awaited<ReturnType<typeof startInstallation>>;
  };
  const keys = { korzen: '', kennmarq: '' };
  let ownerSession: BrowserContextOptions['storageState'];
  let organizations = 0;
  let events = 0;

  beforeAll(async () => {
    stage.receiver = await startReceiver();
    stage.spare = await startReceiver();
    const origins = [stage.receiver.origin, stage.spare.origin].join(',');
    stage.installation = await startInstallation({
      env: { POSTBODE_ALLOWED_ORIGINS: origins, NODE_EXTRA_CA_CERTS: testCa().path },
    });
    [keys.korzen, keys.kennmarq] = await Promise.all([
      stage.installation.createKey('korzen'),
      stage.installation.createKey('kennmarq'),
    ]);
  });
  beforeEach(() => {
    stage.receiver.respond = () => 200;
  });
  afterAll(async () => {
    await stage.installation?.close();
    await stage.receiver?.close();
    await stage.spare?.close();
  });

  async function openAsOwner(options?: BrowserContextOptions) {
    if (ownerSession === undefined) {
      const page = await openSignedIn(await stage.installation.loginLink(OWNER));
      ownerSession = await page.context().storageState();
      await page.close();
    }
    return openPage({ ...options, storageState: ownerSession });
  }

  async function addOrganization(product: ProductId) {
    const id = `acme-${++organizations}`;
    const hookPath = `/hooks/${id}?token=private-${id}`;
    const url = stage.receiver.origin + hookPath;
    const setupUrl = `${stage.installation.url}/orgs/${product}/${id}/setup`;

    async function api(method: string, path: string, body?: object) {
      const response = await fetch(`${stage.installation.url}/api/v1${path}`, {
        method,
        headers: { Authorization: `Bearer ${keys[product]}`, 'Content-Type': 'application/json' },
        body: body && JSON.stringify(body),
      });
      const text = await response.text();
      expect(response.ok, text).toBe(true);
      return JSON.parse(text);
    }
    await api('PUT', `/organizations/${id}`, { name: id, plan: plans[product], owners: [OWNER] });

    return {
      id,
      url,
      setupUrl,
      api,
      received: () => stage.receiver.requests.filter(({ path }) => path === hookPath),
      endpoints: async () => (await api('GET', `/organizations/${id}/endpoints`)).data,
      addEndpoint: (settings = {}) =>
        api('POST', `/organizations/${id}/endpoints`, { url, ...settings }),

      async publish(count = 1): Promise<string[]> {
        const { results } = await api('POST', '/events/bulk', {
          events: Array.from({ length: count }, () => ({
            organization: id,
            ...sampleEvents[product](`ref_${++events}`),
          })),
        });
        return results.map((result: { id: string }) => result.id);
      },
      async open(options?: BrowserContextOptions) {
        const page = await openAsOwner(options);
        await visit(page, setupUrl);
        return page;
      },
      async openPortal(role: 'owner' | 'member') {
        const email = 'visitor@acme.example';
        const link = await api('POST', `/organizations/${id}/portal-links`, { email, role });
        const page = await openSignedIn(link.url);
        await visit(page, setupUrl);
        return page;
      },
    };
  }

  return Object.assign(stage, { addOrganization });
}

export function button(within: Page | Locator, name: string) {
  return within.getByRole('button', { name, exact: true });
}

/** Chooses from the only endpoint's menu, and returns the dialog that opens. */
export async function fromMenu(page: Page, name: string) {
  await page.getByRole('main').locator('[aria-haspopup=menu]').click();
  await page.getByRole('menuitem', { name }).click();
  return page.getByRole('dialog');
}

/** Copies the secret that a dialog shows, with its button, and closes the dialog. */
export async function takeSecret(page: Page) {
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('button', { name: 'Copy Signing secret' }).click();
  await dialog.getByText('Copied').waitFor();
  const secret = await page.evaluate(() => navigator.clipboard.readText());
  await button(dialog, 'Done').click();
  return secret;
}

export function isSignedWith({ body, headers }: ReceivedRequest, secret: string) {
  const header = String(headers['korzen-signature'] ?? headers['kennmarq-signature']);
  try {
    return Stripe.webhooks.signature!.verifyHeader(body, header, secret, 300);
  } catch {
    return false;
  }
}

export const bodyOf = (request: ReceivedRequest) => JSON.parse(request.body.toString());
