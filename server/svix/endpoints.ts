// An endpoint's uid is its external id, and one that is disabled is paused.
import { z } from 'zod';
import { can } from '@/lib/access';
import { BASE64, STANDARD_SECRET_PREFIX } from '@/lib/catalog';
import {
  amendEndpoint,
  createEndpoint,
  deleteEndpoint,
  getEndpoint,
  listEndpoints,
  pauseEndpoint,
  resumeEndpoint,
  updateEndpoint,
  type EndpointView,
} from '@/lib/endpoints';
import { SECONDS_A_MINUTE, toSettings } from '@/lib/svix';
import { notFound } from '@/lib/values/refusal';
import { toSvixEndpointId } from '@/lib/values/svix-ids';
import { jsonAnswer, noContent, type Answer } from '../http/answer';
import {
  applicationOf,
  channelName,
  perSecond,
  readBody,
  readQuery,
  uidInput,
  unlessMissing,
  type Call,
  type Operation,
} from './call';
import { answerList, idOf, pageQuery, stretchOf } from './lists';

const ID_PREFIX = 'ep_';
const KEY_BYTES = { min: 24, max: 75 };

/** The prefix may be left out. With it, the services read the rest as base64. */
export const secretInput = z
  .string()
  .transform((secret) => secret.replace(STANDARD_SECRET_PREFIX, ''))
  .refine((key) => {
    const bytes = Buffer.byteLength(key, 'base64');
    return BASE64.test(key) && bytes >= KEY_BYTES.min && bytes <= KEY_BYTES.max;
  }, `must be ${KEY_BYTES.min} to ${KEY_BYTES.max} bytes in base64`)
  .transform((key) => STANDARD_SECRET_PREFIX + key)
  .nullish();

const typesInput = z.array(z.string()).nullish();

const endpointUpdate = z.object({
  url: z.string(),
  uid: uidInput(ID_PREFIX),
  description: z.string().nullish(),
  disabled: z.boolean().nullish(),
  channels: z.array(channelName).min(1, 'must name a channel, or be null').nullish(),
  metadata: z.unknown().optional(),
  eventTypes: typesInput,
  filterTypes: typesInput,
  throttleRate: perSecond,
  rateLimit: perSecond,
});

const endpointIn = endpointUpdate.extend({ secret: secretInput, headers: z.unknown().optional() });

type Changes = Partial<z.output<typeof endpointUpdate>>;

const leftOut: Changes = {
  uid: null,
  description: null,
  disabled: false,
  channels: null,
  metadata: null,
  eventTypes: null,
  throttleRate: null,
};

/** An import gives an endpoint without a uid its id at Svix as external id, so that paths still take it. */
function hasFormerId({ externalId }: EndpointView): boolean {
  return externalId?.startsWith(ID_PREFIX) ?? false;
}

export function toEndpoint(view: EndpointView): { id: string } & Record<string, unknown> {
  const { url, metadata, eventTypes, channels, rateLimitPerMinute: perMinute, createdAt } = view;
  const throttleRate = perMinute && Math.ceil(perMinute / SECONDS_A_MINUTE);
  return {
    id: toSvixEndpointId(view.id),
    uid: hasFormerId(view) ? null : view.externalId,
    url: view.pollUrl ?? url,
    description: view.description ?? '',
    disabled: view.pausedAt !== null,
    channels: channels.length > 0 ? channels : null,
    metadata,
    eventTypes,
    filterTypes: eventTypes,
    throttleRate,
    rateLimit: throttleRate,
    // The 1.x clients require it, and nothing reads it.
    version: 1,
    createdAt: createdAt.toISOString(),
    updatedAt: (view.updatedAt ?? createdAt).toISOString(),
  };
}

/** An application has few enough for one page. */
export async function endpointsOf(call: Call): Promise<EndpointView[]> {
  return (await listEndpoints(call.ctx, call.actor, applicationOf(call))).items;
}

export function pickEndpoint(endpoints: EndpointView[], idOrUid: string): EndpointView {
  const found =
    endpoints.find(({ id }) => idOrUid === id || idOrUid === toSvixEndpointId(id)) ??
    endpoints.find(({ externalId }) => idOrUid === externalId);
  if (found === undefined) throw notFound('endpoint');
  return found;
}

export async function findEndpoint(call: Call): Promise<EndpointView> {
  return pickEndpoint(await endpointsOf(call), call.params.endpoint);
}

async function add(call: Call, wanted: z.output<typeof endpointIn>): Promise<Answer> {
  const { ctx, actor, form } = call;
  const { secret, headers } = wanted;
  const settings = {
    ...toSettings(wanted),
    secret: secret ?? undefined,
    headers,
    mode: 'event',
    format: 'json',
  };
  const made = await createEndpoint(ctx, actor, applicationOf(call), settings, form);
  return jsonAnswer(
    201,
    toEndpoint(wanted.disabled ? await pauseEndpoint(ctx, actor, made.id) : made),
  );
}

async function update(
  { ctx, actor }: Call,
  before: EndpointView,
  wanted: Changes,
): Promise<Answer> {
  // Svix's headers follow a new URL, which here only those may ask for who could read them.
  const change = can(actor, 'read_credentials') ? amendEndpoint : updateEndpoint;
  const uid = hasFormerId(before) ? (wanted.uid ?? undefined) : wanted.uid;
  await change(ctx, actor, before.id, toSettings({ ...wanted, uid }));
  if (wanted.disabled === true) await pauseEndpoint(ctx, actor, before.id);
  if (wanted.disabled === false && before.pausedAt !== null)
    await resumeEndpoint(ctx, actor, before.id);
  return jsonAnswer(200, toEndpoint(await getEndpoint(ctx, actor, before.id)));
}

export const endpointOperations: Operation[] = [
  {
    method: 'GET',
    path: '/app/:app/endpoint',
    permission: 'read',
    handle: (call) =>
      answerList(readQuery(call, pageQuery), {
        usualOrder: 'descending',
        read: async (stretch) =>
          stretchOf((await endpointsOf(call)).map(toEndpoint), idOf, stretch),
        iteratorOf: idOf,
      }),
  },
  {
    method: 'POST',
    path: '/app/:app/endpoint',
    permission: 'manage_endpoints',
    handle: async (call) => add(call, await readBody(call, endpointIn)),
  },
  {
    method: 'GET',
    path: '/app/:app/endpoint/:endpoint',
    permission: 'read',
    handle: async (call) => jsonAnswer(200, toEndpoint(await findEndpoint(call))),
  },
  {
    method: 'PUT',
    path: '/app/:app/endpoint/:endpoint',
    permission: 'manage_endpoints',
    async handle(call: Call): Promise<Answer> {
      const wanted = await readBody(call, endpointUpdate);
      const before = await unlessMissing(findEndpoint(call));
      return before === null ? add(call, wanted) : update(call, before, { ...leftOut, ...wanted });
    },
  },
  {
    method: 'PATCH',
    path: '/app/:app/endpoint/:endpoint',
    permission: 'manage_endpoints',
    async handle(call: Call): Promise<Answer> {
      const wanted = await readBody(call, endpointUpdate.partial());
      return update(call, await findEndpoint(call), wanted);
    },
  },
  {
    method: 'DELETE',
    path: '/app/:app/endpoint/:endpoint',
    permission: 'manage_endpoints',
    async handle(call: Call): Promise<Answer> {
      await deleteEndpoint(call.ctx, call.actor, (await findEndpoint(call)).id);
      return noContent;
    },
  },
];
