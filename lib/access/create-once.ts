// A form whose answer was lost is sent again with the same request id. The second time it gets what
// the first time made, with the secret that nobody has seen yet, and nothing new is made.
//
// What was made is kept encrypted under the request id, of which only a hash is stored. So only the
// open form can read it, and a copy of the database gives away no key.
import type { Context } from '@/lib/context';
import type { Queryable } from '@/lib/platform/database/database';
import { lockByName } from '@/lib/platform/database/named-lock';
import { createCipher, hashToken } from '@/lib/platform/encryption';
import { Refusal } from '@/lib/values/refusal';
import { addMs, DAY } from '@/lib/values/time';
import type { Actor } from './actor';

const REQUEST_ID = /^[\w-]{32,128}$/;

export interface FormRequest {
  actor: Actor;
  /** Without it, each call makes a new thing. */
  requestId?: string;
  /** What is being made. The same id about something else is another request. */
  about: unknown[];
}

export interface HeldRequest<Made> {
  /** Undefined the first time. */
  earlier: Made | undefined;
  remember: (made: Made) => Promise<void>;
}

/** Waits for a repeat that is under way. Call it first in the transaction, before other locks. */
export async function holdRequest<Made>(
  ctx: Context,
  tx: Queryable,
  { actor, requestId, about }: FormRequest,
): Promise<HeldRequest<Made>> {
  if (requestId === undefined) return { earlier: undefined, remember: async () => undefined };
  if (!REQUEST_ID.test(requestId)) {
    throw new Refusal(
      'invalid_request',
      'A request id is 32 to 128 random letters, digits and dashes.',
    );
  }

  const who = 'email' in actor ? actor.email : null;
  const name = JSON.stringify([requestId, actor.kind, who, ...about]);
  const idHash = hashToken(name);
  const cipher = createCipher(name);
  await lockByName(tx, idHash);
  const row = await tx.formRequest.findUnique({ where: { idHash } });

  return {
    earlier: row === null ? undefined : (JSON.parse(cipher.decrypt(row.madeEncrypted)) as Made),
    async remember(made) {
      const madeEncrypted = cipher.encrypt(JSON.stringify(made));
      const kept = { madeEncrypted, expiresAt: addMs(ctx.clock.now(), DAY) };
      await tx.formRequest.upsert({ where: { idHash }, create: { idHash, ...kept }, update: kept });
    },
  };
}

/** Runs `make` in a transaction, unless this request already has. It returns JSON, or nothing. */
export function createOnce<Made>(
  ctx: Context,
  request: FormRequest,
  make: (tx: Queryable) => Promise<Made>,
): Promise<Made> {
  return ctx.db.$transaction(async (tx) => {
    const held = await holdRequest<{ made: Made }>(ctx, tx, request);
    if (held.earlier !== undefined) return held.earlier.made;

    const made = await make(tx);
    await held.remember({ made });
    return made;
  });
}
