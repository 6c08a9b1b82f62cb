import { afterAll, beforeAll } from 'vitest';
import type { BrowserContextOptions } from 'playwright-core';
import { systemActor } from '@/lib/access/actor';
import { createLoginLink } from '@/lib/identity/sign-in/command-line-links';
import { openSignedIn } from '../support/browser';
import { createInstallation, type Installation } from '../support/installation';
import { createWorld, type World } from '../support/world';

const SUPPORT = 'support@vendor.example';

/**
 * The built web process on a world's database. The world is its worker, so a retry stays pending
 * until a test says otherwise. Its clock starts days back, which leaves room for whole schedules.
 */
export function sharedStage() {
  const world = {} as World;
  let site: Installation;

  beforeAll(async () => {
    Object.assign(world, await createWorld({ start: new Date(Date.now() - 3 * 86_400_000) }));
    const { databaseUrl, secret } = world.ctx.config;
    site = await createInstallation({ databaseUrl, env: { POSTBODE_SECRET: secret } });
    await site.startWeb();
  });

  afterAll(async () => {
    await site?.close();
    await world.close?.();
  });

  /** Sends what is due by the web process's clock. */
  async function workNow() {
    world.clock.set(new Date());
    await world.work();
  }

  async function openAs(email: string, options?: BrowserContextOptions, staff?: string) {
    const ctx = {
      ...world.ctx,
      clock: { now: () => new Date() },
      config: { ...world.ctx.config, publicUrl: site.url },
    };
    const { url } = await createLoginLink(ctx, systemActor, { email, staff });
    return openSignedIn(url, options);
  }

  const openAsSupport = (options?: BrowserContextOptions) => openAs(SUPPORT, options, 'support');
  return { world, workNow, openAs, openAsSupport };
}
