import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import { systemActor } from '@/lib/access/actor';
import { createAlertEndpoint } from '@/lib/alerts';
import { readSettings } from '@/lib/config';
import { pauseEndpoint } from '@/lib/endpoints';
import { eraseEvents } from '@/lib/operations';
import { startTracing } from '@/lib/tracing';
import { createClient } from '@/sdk/src/client';
import { serveApi, type ApiServer } from '../support/api';
import { sharedWorld } from '../support/world';

const world = sharedWorld({
  config: { metricsToken: 'token' },
  products: { kennmarq: { svixApi: true } },
});
let api: ApiServer;
beforeAll(async () => void (api = await serveApi(world.ctx)));
afterAll(() => api.stop());
beforeEach(() => world.reset());

async function scrape() {
  const response = await fetch(`${api.url}/metrics`, {
    headers: { authorization: 'Bearer token' },
  });
  return (await response.text()).split('\n');
}

describe('the metrics', () => {
  it('count endpoints by state, and pending deliveries', async () => {
    const organization = await world.addOrganization('kennmarq');
    const { url } = await world.addEndpoint(organization);
    (await world.addEndpoint(organization)).receiver.respond = () => 500;
    await pauseEndpoint(world.ctx, systemActor, (await world.addEndpoint(organization)).id);
    await createAlertEndpoint(world.ctx, systemActor, { url });
    await world.publishMany(organization, 2);
    await world.work();

    expect(await scrape()).toEqual(
      expect.arrayContaining([
        'postbode_endpoints{state="active"} 1',
        'postbode_endpoints{state="failing"} 1',
        'postbode_endpoints{state="paused"} 1',
        'postbode_alert_endpoints{state="active"} 1',
        'postbode_alert_endpoints{state="paused"} 0',
        'postbode_pending_deliveries 2',
        'postbode_database_up 1',
      ]),
    );
  });

  it('include each one that the Prometheus rules name', async () => {
    const { groups } = parse(readFileSync('monitoring/prometheus-rules.yml', 'utf8'));
    const expressions = groups.flatMap(({ rules }) => rules.map(({ expr }) => expr)).join(' ');
    const named = expressions.match(/postbode_\w+(\{\w+="\w+"\})?/g);
    const exported = (await scrape()).map((line) => line.replace('# TYPE ', '').split(' ')[0]);
    expect(named).toContain('postbode_endpoints{state="failing"}');
    expect(named.filter((name) => !exported.includes(name))).toEqual([]);
  });
});

describe('traces', () => {
  const traceId = (digit: number) => String(digit).repeat(32);
  const CALLER = 'c'.repeat(16);

  /** Switches traces on. The result stops them, and gives all that the collector got. */
  async function collect(protocol: string) {
    const bodies: string[] = [];
    const collector = createServer(async (request, response) => {
      bodies.push(await text(request));
      response.end();
    }).listen(0, '127.0.0.1');
    await once(collector, 'listening');
    const origin = `http://127.0.0.1:${collector.address().port}`;
    vi.stubEnv('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', `${origin}/v1/traces`);
    vi.stubEnv('OTEL_SERVICE_NAME', 'hooks');

    const { ctx } = world;
    ctx.tracing = startTracing({ ...ctx.config, traceProtocol: protocol }, ctx.db, ctx.log);
    onTestFinished(() => {
      ctx.tracing = null;
      vi.unstubAllEnvs();
      collector.close().closeAllConnections();
    });
    return async () => {
      await (await ctx.tracing).close();
      return bodies;
    };
  }

  const spansIn = (bodies: string[]) =>
    bodies
      .flatMap((body) => JSON.parse(body).resourceSpans)
      .flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans));

  async function publish({ productId, externalId }, traceparent: string, isBulk = false) {
    const type = productId === 'korzen' ? 'bot' : 'check.blocked';
    const event = { organization: externalId, type, data: { request_id: 'private', class: type } };
    const [path, body] = isBulk ? ['/events/bulk', { events: [event, event] }] : ['/events', event];
    const answer = await (await api.client(productId)).call('POST', path, body, { traceparent });
    expect(answer.text).toContain('evt_');
  }

  it("lead from a publish's traceparent to each attempt, and link a batch to its publishes", async () => {
    const stop = await collect('http/json');
    const single = await world.addOrganization('kennmarq');
    const endpoint = await world.addEndpoint(single);
    endpoint.receiver.respond = () => 500;
    const batched = await world.addOrganization('korzen');
    await world.addEndpoint(batched, { mode: 'batch' });

    await publish(single, `00-${traceId(1)}-${CALLER}-01`);
    await publish(batched, `00-${traceId(2)}-${CALLER}-01`);
    await publish(batched, `00-${traceId(3)}-${CALLER}-01`, true);
    await world.work(10);
    endpoint.receiver.respond = () => 200;
    await publish(single, `00-${traceId(4)}-${CALLER}-00`);
    await world.work(60);

    const bodies = await stop();
    const spans = spansIn(bodies);
    const [first, ...attempts] = spans.filter((span) => span.traceId === traceId(1));
    expect(first).toMatchObject({ name: 'publish', parentSpanId: CALLER });
    expect(attempts).toMatchObject([
      { name: 'attempt', parentSpanId: first.spanId, status: { code: 2 } },
      { name: 'attempt', parentSpanId: first.spanId, status: { code: 0 } },
    ]);
    const batch = spans.find(({ links }) => links.length > 0);
    expect(batch.links.map((link) => link.traceId).sort()).toEqual([traceId(2), traceId(3)]);
    expect(spans).toHaveLength(6);

    expect(bodies[0]).toContain('"hooks"');
    for (const hidden of ['/hooks', 'private', endpoint.secret]) {
      expect(bodies.join()).not.toContain(hidden);
    }
    expect(endpoint.receiver.requests[0].headers).not.toHaveProperty('traceparent');
  });

  it("follow a publish by the Node client or by Svix's API, until the event is erased", async () => {
    const stop = await collect('http/json');
    const organization = await world.addOrganization('kennmarq');
    await world.addEndpoint(organization);
    const admin = await api.client('kennmarq');
    const client = createClient({ url: api.url, key: admin.token });
    const { externalId } = organization;
    const event = { organization: externalId, type: 'check.blocked', data: { request_id: 'a' } };

    await client.publishAndWait(event, { traceparent: `00-${traceId(1)}-${CALLER}-01` });
    await client.publishAndWait(event, { traceparent: 'no\nheader' });
    const message = { eventType: event.type, payload: event.data };
    const traceparent = `00-${traceId(2)}-${CALLER}-01`;
    await admin.call('POST', `/app/${externalId}/msg`, message, { traceparent });
    await world.work();

    const spans = spansIn(await stop());
    for (const id of [traceId(1), traceId(2)]) {
      const names = spans.filter((span) => span.traceId === id).map(({ name }) => name);
      expect(names).toEqual(['publish', 'attempt']);
    }

    const ctx = { ...world.ctx, config: { ...world.ctx.config, readAheadMs: 0 } };
    await eraseEvents(ctx, systemActor, { organization: externalId });
    await world.work();
    expect(await ctx.db.event.count({ where: { traceParent: null } })).toBe(3);
  });

  it('are exported as protobuf too, and begin anew after a malformed traceparent', async () => {
    const stop = await collect('http/protobuf');
    await publish(await world.addOrganization('kennmarq'), 'not a traceparent');
    expect((await stop()).join()).toContain('postbode.events');
  });

  it('store nothing while they are off', async () => {
    await publish(await world.addOrganization('kennmarq'), `00-${traceId(1)}-${CALLER}-01`);
    expect(await world.ctx.db.event.findMany()).toMatchObject([{ traceParent: null }]);
  });

  const named = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };
  it.each([
    [{}, null],
    [named, 'http/protobuf'],
    [{ OTEL_TRACES_EXPORTER: 'otlp', OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' }, 'http/json'],
    [{ ...named, OTEL_SDK_DISABLED: 'TRUE' }, null],
    [{ ...named, OTEL_TRACES_EXPORTER: 'none' }, null],
  ])('with %j use the protocol %s', (variables, protocol) => {
    expect(readSettings(variables).traceProtocol).toBe(protocol);
  });
});
