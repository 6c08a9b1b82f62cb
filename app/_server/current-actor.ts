import { headers } from 'next/headers';
import { redirect } from 'next/navigation';
import { cache } from 'react';
import type { PersonActor } from '@/lib/access';
import { findSessionActor, signInPath } from '@/lib/identity';
import type { Context } from '@/lib/context';
import { auth } from './auth';
import { appContext } from './context';
import { REQUESTED_PATH_HEADER } from './requested-path';

/** Who is signed in, with their roles as they are now. */
export const currentActor = cache(async (): Promise<PersonActor | null> => {
  const sessionId = (await auth())?.sessionId;
  return sessionId === undefined ? null : findSessionActor(appContext(), sessionId);
});

/** Sends a stranger to sign in, and from there back to the page they asked for. */
export async function requireActor(): Promise<PersonActor> {
  const actor = await currentActor();
  if (actor === null) redirect(signInPath((await headers()).get(REQUESTED_PATH_HEADER)));
  return actor;
}

/** Some of the dashboard's work, done as the person who is signed in. */
export type Work<Result> = (ctx: Context, actor: PersonActor) => Result | Promise<Result>;
