import fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import type { Refusal } from '@/lib/values/refusal';
import type { Logger } from '@/lib/platform/logger';
import { sendAnswer, type Answer } from './answer';
import { errorAnswer, methodNotAllowed, refusalAnswer } from './problem';
import { pathOf } from './request';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];
/** Services judge an id's length. The router's own default is shorter than an organization's id. */
const MAX_PARAM_LENGTH = 16 * 1024;

/** Not with `reply.send`, which would close the connection on a client that is still uploading. */
function send(reply: FastifyReply, answer: Answer): void {
  sendAnswer(reply.hijack().raw, answer);
}

/** Makes a route's handler of a function that gives an Answer, or throws. */
export function answering(
  respond: (request: FastifyRequest) => Answer | Promise<Answer>,
): (request: FastifyRequest, reply: FastifyReply) => Promise<void> {
  return async (request, reply) => send(reply, await respond(request));
}

/** A Fastify app whose every error is a problem document, unless `answerError` words it otherwise. */
export function createApp(
  log: Logger,
  unknownPath: Refusal,
  answerError = errorAnswer,
): FastifyInstance {
  const app = fastify({
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: MAX_PARAM_LENGTH },
    frameworkErrors: (_error, _request, reply) => send(reply, answerError(log, unknownPath)),
  });

  // Routes read their own bodies: after the key is checked, as exact text, and once there is room.
  for (const method of app.supportedMethods) {
    app.addHttpMethod(method, { hasBody: false, overrideExisting: true });
  }

  app.setErrorHandler((error, _request, reply) => send(reply, answerError(log, error)));
  app.setNotFoundHandler((request, reply) => {
    const url = pathOf(request.raw);
    const allowed = METHODS.filter((method) => app.findRoute({ method, url }) !== null);
    send(reply, allowed.length > 0 ? methodNotAllowed(allowed) : refusalAnswer(unknownPath));
  });
  return app;
}
