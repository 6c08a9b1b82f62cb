// Svix's API, for products with `svixApi`. Everything in this folder only translates: names, ids,
// lists and errors. The rules are those of the services, which our own API calls too.
import type { IncomingMessage } from 'node:http';
import type { Permission } from '@/lib/access';
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { authenticatePortalToken, isPortalToken } from '@/lib/identity';
import { Refusal } from '@/lib/values/refusal';
import { identifyCaller } from '../api/identify-caller';
import { API_ROOT } from '../api/route';
import { passes, type Check } from '../health';
import { noContent, type Answer } from '../http/answer';
import { answering, createApp } from '../http/create-app';
import type { Handler } from '../http/listen';
import { bearerToken } from '../http/request';
import { applicationOperations } from './applications';
import { attemptOperations } from './attempts';
import type { Call, Operation } from './call';
import { createMessage } from './create-message';
import { credentialOperations } from './credentials';
import { endpointOperations } from './endpoints';
import { svixError, svixErrorAnswer } from './errors';
import { eventTypeOperations } from './event-types';
import { messageOperations } from './messages';
import { portalOperations } from './portal';
import { answerOnce } from './repeats';
import { sendingOperations } from './sending';
import { fitToClient } from './strict-clients';

const operations: Operation[] = [
  ...applicationOperations,
  ...eventTypeOperations,
  ...endpointOperations,
  ...credentialOperations,
  ...sendingOperations,
  createMessage,
  ...messageOperations,
  ...attemptOperations,
  ...portalOperations,
];

type Caller = Pick<Call, 'actor' | 'product' | 'waitLimit' | 'confirmKey'>;

async function identify(
  ctx: Context,
  request: IncomingMessage,
  permission: Permission | null,
): Promise<Caller> {
  const token = bearerToken(request) ?? '';
  let caller: Caller;
  if (isPortalToken(token)) {
    const { actor, productId } = await authenticatePortalToken(ctx, token);
    caller = { actor, product: productById(ctx.products, productId) };
  } else {
    const { actor, waitLimit, confirmKey } = await identifyCaller(ctx, request, permission);
    caller = { actor, waitLimit, confirmKey, product: productById(ctx.products, actor.productId) };
  }
  if (caller.product.svixApi) return caller;

  await caller.confirmKey?.();
  const message = `This path belongs to Svix's API. Set "svixApi": true in the file of ${caller.product.name} to use it.`;
  throw new Refusal('forbidden', message);
}

async function perform(
  ctx: Context,
  operation: Operation,
  request: IncomingMessage,
  params: Call['params'],
): Promise<Answer> {
  const caller = await identify(ctx, request, operation.permission);
  const call = { ctx, request, params, form: {}, ...caller };
  const isRemembered = operation.method === 'POST' && operation !== createMessage;
  const answer = await (isRemembered ? answerOnce(call, operation) : operation.handle(call));
  return fitToClient(request, answer);
}

async function refuseUnknownCall(ctx: Context, request: IncomingMessage): Promise<never> {
  await identify(ctx, request, null);
  const message =
    "Postbode does not implement this call. It has those of Svix's open-source server.";
  throw svixError(501, 'not_implemented', message);
}

export async function createSvixHandler(ctx: Context, isReady: Check): Promise<Handler> {
  const app = createApp(
    ctx.log,
    new Refusal('not_found', 'This path cannot be read.'),
    svixErrorAnswer,
  );
  for (const operation of operations) {
    app.route({
      method: operation.method,
      url: API_ROOT + operation.path,
      handler: answering(({ raw, params }) =>
        perform(ctx, operation, raw, params as Call['params']),
      ),
    });
  }
  app.get(
    `${API_ROOT}/health/ping`,
    answering(() => noContent),
  );
  app.get(
    `${API_ROOT}/health`,
    answering(async () => {
      if (await passes(isReady)) return noContent;
      throw new Refusal('unavailable', 'The database cannot be reached, or has not been migrated.');
    }),
  );
  app.all(
    '/*',
    answering(({ raw }) => refuseUnknownCall(ctx, raw)),
  );

  await app.ready();
  return async (request, response) => app.routing(request, response);
}
