import { expect } from 'vitest';
import type { Installation } from '../support/installation';

/** The calls that Korzen's backend makes, with a live admin key. */
export async function actAsVendor(installation: Installation) {
  const key = await installation.createKey('korzen');

  async function call(method: string, path: string, body?: object) {
    const response = await fetch(`${installation.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    expect(response.ok, `${method} ${path}`).toBe(true);
    return response;
  }

  return {
    putOrganization: (id: string, name: string, owners: string[]) =>
      call('PUT', `/organizations/${id}`, { name, plan: 'starter', owners }),
    removeMember: (id: string, email: string) =>
      call('DELETE', `/organizations/${id}/members/${email}`),
    async portalLink(id: string, email: string, role: string, options = {}): Promise<string> {
      const response = await call('POST', `/organizations/${id}/portal-links`, {
        email,
        role,
        ...options,
      });
      return (await response.json()).url;
    },
  };
}

export type Vendor = Awaited<ReturnType<typeof actAsVendor>>;
