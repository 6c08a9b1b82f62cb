import { Readable } from 'node:stream';
import { systemActor } from '@/lib/access/actor';
import { listEndpoints } from '@/lib/endpoints/read-endpoints';
import { importEndpoints } from '@/lib/import/import-endpoints';
import type { World } from '../support/world';

export function jsonLines(...rows: object[]) {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

/** Imports a text into Kennmarq's live environment. `said` is what it says of single rows. */
export async function importText(world: World, text: string | Buffer, options = {}) {
  const said: string[] = [];
  const result = await importEndpoints(
    world.ctx,
    systemActor,
    { product: 'kennmarq', environment: 'live', ...options },
    Readable.from([Buffer.from(text)]),
    (remarks) => said.push(...remarks.map(({ line, message }) => `${line}: ${message}`)),
  );
  return { ...result, said };
}

export const refOf = (externalId: string) => ({ productId: 'kennmarq', externalId });

/** Oldest first, each with the headers and the secrets that no service shows. */
export async function endpointsOf({ ctx }: World, externalId: string) {
  const { items } = await listEndpoints(ctx, systemActor, refOf(externalId));
  const opened = items.reverse().map(async (view) => {
    const { headersEncrypted, secrets } = await ctx.db.endpoint.findUniqueOrThrow({
      where: { id: view.id },
      include: { secrets: { orderBy: { id: 'asc' } } },
    });
    return {
      ...view,
      headers: headersEncrypted && JSON.parse(ctx.cipher.decrypt(headersEncrypted)),
      secrets: secrets.map(({ secretEncrypted }) => ctx.cipher.decrypt(secretEncrypted)),
    };
  });
  return Promise.all(opened);
}
