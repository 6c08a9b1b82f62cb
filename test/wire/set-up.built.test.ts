// What a customer of a product with its own wire format sees, and what `postbode listen` makes of it.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { button } from '../browser/setup-stage';
import { describeInBrowser, expectAccessible, openSignedIn, see, visit } from '../support/browser';
import { startInstallation } from '../support/installation';
import { reservePort } from '../support/ports';
import { spawnPostbode } from '../support/process';
import { temporaryFolder } from '../support/temporary-folder';
import { fileWith, formats } from './formats';

const OWNER = 'owner@acme.example';

describeInBrowser('a product with GitHub’s wire format', () => {
  test('shows how to verify it, says who signs in an overlap, and is verified by listen', async () => {
    const env = { POSTBODE_PRODUCTS: await temporaryFolder() };
    await writeFile(join(env.POSTBODE_PRODUCTS, 'kennmarq.json'), fileWith(formats.github));
    const port = String(await reservePort());
    const origin = `http://127.0.0.1:${port}`;
    const installation = await startInstallation({
      env: { ...env, POSTBODE_ALLOWED_ORIGINS: origin },
    });
    onTestFinished(installation.close);

    const key = await installation.createKey('kennmarq');
    async function api(method: string, path: string, body = {}) {
      const response = await fetch(`${installation.url}/api/v1${path}`, {
        method,
        headers: { Authorization: `Bearer ${key}`, 'Content-Type': 'application/json' },
        body: JSON.stringify(body),
      });
      return response.json();
    }
    await api('PUT', '/organizations/acme', { name: 'Acme', plan: 'standard', owners: [OWNER] });
    const { id, secret } = await api('POST', '/organizations/acme/endpoints', { url: origin });
    const listener = spawnPostbode(['listen', '--port', port, '--secret', secret], { env });
    onTestFinished(async () => void (await listener.stop()));

    const page = await openSignedIn(await installation.loginLink(OWNER));
    await visit(page, `${installation.url}/orgs/kennmarq/acme/setup`);
    await see(page, 'The X-Hub-Signature-256 header proves');
    await see(page, "headers['x-hub-signature-256']");
    await see(page, 'Read the type in X-GitHub-Event first');

    const oldestSigns = 'so the oldest secret is used for them until the overlap ends';
    await button(page, 'Make a new secret').click();
    const dialog = page.getByRole('dialog');
    await see(dialog, oldestSigns);
    await expectAccessible(page);
    await button(dialog, 'Make a new secret').click();
    await see(dialog, 'Here is the new secret');
    await see(dialog, oldestSigns);
    await button(dialog, 'Done').click();
    await see(page.getByRole('main'), oldestSigns);

    await listener.waitForOutput(/Listening at/);
    expect(await api('POST', `/endpoints/${id}/test`)).toMatchObject({ status: 200 });
    await listener.waitForOutput(/ping {2}evt_\w+\nverified X-Hub-Signature-256, X-Hub-Signature/);
    await api('POST', `/endpoints/${id}/end-overlap`);
    expect(await api('POST', `/endpoints/${id}/test`)).toMatchObject({ status: 401 });
    await listener.waitForOutput(/REFUSED: X-Hub-Signature-256 does not match/);
  });
});
