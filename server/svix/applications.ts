// An application is an organization.
import { z } from 'zod';
import { reachOrganization } from '@/lib/access';
import { addProfile, deleteOrganization, listProfiles, updateProfile } from '@/lib/organizations';
import type { Row } from '@/lib/platform/database/database';
import { either } from '@/lib/svix';
import { isRefusal } from '@/lib/values/refusal';
import { jsonAnswer, noContent, type Answer } from '../http/answer';
import {
  applicationOf,
  perSecond,
  readBody,
  readQuery,
  uidInput,
  unlessMissing,
  type Call,
  type Operation,
} from './call';
import { invalid } from './errors';
import { answerList, idOf, pageQuery } from './lists';

const ID_PREFIX = 'app_';

export const applicationIn = z.object({
  name: z.string(),
  uid: uidInput(ID_PREFIX),
  metadata: z.unknown().optional(),
  throttleRate: perSecond,
  rateLimit: perSecond,
});

type ApplicationIn = z.output<typeof applicationIn>;

const createQuery = z.object({ get_if_exists: z.stringbool().default(false) });

function toProfile({
  name,
  uid,
  metadata,
  throttleRate,
  rateLimit,
}: Partial<ApplicationIn>): object {
  return {
    name,
    uid,
    metadata: metadata === null ? {} : metadata,
    throttleRate: either(throttleRate, rateLimit),
  };
}

function toApplication(row: Row.Organization): { id: string } & Record<string, unknown> {
  const { externalId: id, name, metadata, throttleRate, createdAt, updatedAt } = row;
  return {
    id,
    // The id of one that was made through our own API is the vendor's own, which is what a uid is.
    uid: row.uid ?? (id.startsWith(ID_PREFIX) ? null : id),
    name,
    metadata,
    throttleRate,
    rateLimit: throttleRate,
    createdAt: createdAt.toISOString(),
    updatedAt: (updatedAt ?? createdAt).toISOString(),
  };
}

export function findApplication(call: Call, id = call.params.app): Promise<Row.Organization> {
  return reachOrganization(
    call.ctx,
    call.actor,
    { productId: call.product.id, externalId: id },
    'read',
  );
}

async function add(call: Call, wanted: ApplicationIn): Promise<Answer> {
  const id = await addProfile(call.ctx, call.actor, call.product.id, toProfile(wanted), call.form);
  return jsonAnswer(201, toApplication(await findApplication(call, id)));
}

async function addUnlessThere(call: Call, wanted: ApplicationIn): Promise<Answer> {
  try {
    return await add(call, wanted);
  } catch (error) {
    if (!isRefusal(error) || error.code !== 'conflict' || !wanted.uid) throw error;
    return jsonAnswer(200, toApplication(await findApplication(call, wanted.uid)));
  }
}

/** For a call that brings its application along, and has found that it is missing. */
export async function addMissingApplication(call: Call, wanted: ApplicationIn): Promise<void> {
  if (wanted.uid !== call.params.app) {
    throw invalid(['body', 'application', 'uid'], 'uid: must be the one in the path');
  }
  await addUnlessThere(call, wanted);
}

async function update(call: Call, wanted: Partial<ApplicationIn>): Promise<Answer> {
  const row = await updateProfile(call.ctx, call.actor, applicationOf(call), toProfile(wanted));
  return jsonAnswer(200, toApplication(row));
}

export const applicationOperations: Operation[] = [
  {
    method: 'GET',
    path: '/app',
    permission: 'read',
    handle: (call) =>
      answerList(readQuery(call, pageQuery), {
        usualOrder: 'ascending',
        read: async (stretch) =>
          (await listProfiles(call.ctx, call.actor, call.product.id, stretch)).map(toApplication),
        iteratorOf: idOf,
      }),
  },
  {
    method: 'POST',
    path: '/app',
    permission: 'manage_organizations',
    async handle(call: Call): Promise<Answer> {
      const wanted = await readBody(call, applicationIn);
      return readQuery(call, createQuery).get_if_exists
        ? addUnlessThere(call, wanted)
        : add(call, wanted);
    },
  },
  {
    method: 'GET',
    path: '/app/:app',
    permission: 'read',
    handle: async (call) => jsonAnswer(200, toApplication(await findApplication(call))),
  },
  {
    method: 'PUT',
    path: '/app/:app',
    permission: 'manage_organizations',
    async handle(call: Call): Promise<Answer> {
      const wanted = await readBody(call, applicationIn);
      const whole = { uid: null, metadata: null, throttleRate: null, ...wanted };
      return (await unlessMissing(update(call, whole))) ?? add(call, wanted);
    },
  },
  {
    method: 'PATCH',
    path: '/app/:app',
    permission: 'manage_organizations',
    handle: async (call) => update(call, await readBody(call, applicationIn.partial())),
  },
  {
    method: 'DELETE',
    path: '/app/:app',
    permission: 'manage_organizations',
    async handle(call: Call): Promise<Answer> {
      await deleteOrganization(call.ctx, call.actor, applicationOf(call));
      return noContent;
    },
  },
];
