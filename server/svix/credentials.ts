// An endpoint's secret and custom headers.
import { z } from 'zod';
import { can } from '@/lib/access';
import {
  amendEndpoint,
  readPlainHeaders,
  readSecret,
  rotateSecret,
  updateEndpoint,
} from '@/lib/endpoints';
import { jsonAnswer, noContent, type Answer } from '../http/answer';
import { readBody, type Call, type Operation } from './call';
import { findEndpoint, secretInput } from './endpoints';
import { expectsRotatedKey } from './strict-clients';

const rotateIn = z.object({ key: secretInput, gracePeriodSeconds: z.int().nullish() });

const headersIn = z.object({ headers: z.record(z.string(), z.string()) });

const headersPatchIn = z.object({
  headers: z.record(z.string(), z.string().nullable()),
  deleteHeaders: z.array(z.string()).nullish(),
});

export const credentialOperations: Operation[] = [
  {
    method: 'GET',
    path: '/app/:app/endpoint/:endpoint/secret',
    permission: 'read_credentials',
    async handle(call: Call): Promise<Answer> {
      const { id } = await findEndpoint(call);
      return jsonAnswer(200, { key: await readSecret(call.ctx, call.actor, id) });
    },
  },
  {
    method: 'POST',
    path: '/app/:app/endpoint/:endpoint/secret/rotate',
    permission: 'manage_endpoints',
    async handle(call: Call): Promise<Answer> {
      const { key, gracePeriodSeconds } = await readBody(call, rotateIn);
      const { id } = await findEndpoint(call);
      const wanted = { secret: key ?? undefined, overlap_seconds: gracePeriodSeconds ?? undefined };
      const { ctx, actor, request, form } = call;
      const { secret } = await rotateSecret(ctx, actor, id, wanted, form);
      if (!expectsRotatedKey(request)) return noContent;
      return jsonAnswer(200, {
        key: can(actor, 'read_credentials') ? await readSecret(ctx, actor, id) : secret,
      });
    },
  },
  {
    method: 'GET',
    path: '/app/:app/endpoint/:endpoint/headers',
    permission: 'read',
    async handle(call: Call): Promise<Answer> {
      const { ctx, actor } = call;
      const { id, headerNames } = await findEndpoint(call);
      const headers = can(actor, 'read_credentials') ? await readPlainHeaders(ctx, actor, id) : {};
      const sensitive = headerNames.filter((name) => !Object.hasOwn(headers, name));
      return jsonAnswer(200, { headers, sensitive });
    },
  },
  {
    method: 'PUT',
    path: '/app/:app/endpoint/:endpoint/headers',
    permission: 'manage_endpoints',
    async handle(call: Call): Promise<Answer> {
      const wanted = await readBody(call, headersIn);
      await updateEndpoint(call.ctx, call.actor, (await findEndpoint(call)).id, wanted);
      return noContent;
    },
  },
  {
    method: 'PATCH',
    path: '/app/:app/endpoint/:endpoint/headers',
    permission: 'read_credentials',
    async handle(call: Call): Promise<Answer> {
      const { headers, deleteHeaders } = await readBody(call, headersPatchIn);
      const removed = Object.fromEntries((deleteHeaders ?? []).map((name) => [name, null]));
      const { id } = await findEndpoint(call);
      await amendEndpoint(call.ctx, call.actor, id, { headers: { ...headers, ...removed } });
      return noContent;
    },
  },
];
