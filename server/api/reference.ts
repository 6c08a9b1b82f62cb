// The reference page is Scalar's. Its script weighs 4 MB and few processes are ever asked for it, so
// it is served by an app of its own, which is made at the first visit.
import { hash } from 'node:crypto';
import scalar from '@scalar/fastify-api-reference';
import fastify, { type FastifyInstance } from 'fastify';
import { API_ROOT } from './route';

/** The zod within Scalar would try out `eval`, which the browser reports as a breach of the policy. */
const WITHOUT_EVAL = 'globalThis.__zod_globalConfig = { jitless: true };\n';

/** Whatever a later Scalar may want to fetch, the browser lets it ask this installation alone. */
function policyFor(page: string, publicUrl: string): string {
  const inlineScript = /<script type="text\/javascript">(.*?)<\/script>/s.exec(page)?.[1] ?? '';
  return [
    "default-src 'none'",
    `script-src 'self' 'sha256-${hash('sha256', inlineScript, 'base64')}'`,
    "style-src 'unsafe-inline'",
    "img-src 'self' data:",
    `connect-src 'self' ${publicUrl}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

export async function createReference(publicUrl: string): Promise<FastifyInstance> {
  const app = fastify();
  app.addHook('onSend', async (request, reply, payload) => {
    reply.header('X-Content-Type-Options', 'nosniff');
    if (request.url.endsWith('.js')) {
      reply.header('Cache-Control', 'max-age=3600');
      return WITHOUT_EVAL + String(payload);
    }
    reply.header('Content-Security-Policy', policyFor(String(payload), publicUrl));
    return payload;
  });
  await app.register(scalar, {
    routePrefix: `${API_ROOT}/docs`,
    configuration: {
      url: `${API_ROOT}/openapi.json`,
      cdn: `${API_ROOT}/docs/js/scalar.js`,
      pageTitle: 'Postbode API reference',
      theme: 'default',
      defaultOpenAllTags: true,
      withDefaultFonts: false,
      telemetry: false,
      showDeveloperTools: 'never',
      hideClientButton: true,
      agent: { disabled: true },
      mcp: { disabled: true },
    },
  });
  await app.ready();
  return app;
}
