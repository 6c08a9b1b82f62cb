// The client holds each answer against the OpenAPI document, in which no call has a 500.
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import type { z } from 'zod';
import type { Route } from '@/server/api/route';
import { routeGroups } from '@/server/api/route-table';
import { expectProblem, markEvent, markEventText, sharedApi } from './fixture';

const { world, api, addHistory } = sharedApi();

const routes = routeGroups.flatMap((group) => group.routes);
const options = { seed: 2027, numRuns: 60 };

let history: Awaited<ReturnType<typeof addHistory>>;
beforeAll(async () => {
  history = await addHistory();
});

const awkwardText = fc.constantFrom(
  ...['', ' ', '\0', 'a\0b', '\ud800', '\r\n', "'; --", '%', '\\', '__proto__', 'constructor'],
  ...['1e400', '-1', '0000-00-00T00:00:00Z', '9999-12-31T23:59:59-23:59', '1970-01-01T00:00:00Z'],
  ...['ffffffff-ffff-ffff-ffff-ffffffffffff', `evt_${'z'.repeat(22)}`, '99999999999999~a~b'],
  '😊'.repeat(255),
);
const text = fc.oneof({ arbitrary: awkwardText, weight: 3 }, fc.string({ unit: 'binary' }));
const value = fc.oneof(
  { arbitrary: text, weight: 3 },
  fc.constantFrom(null, true, 0, -1, 1.5, 2 ** 31, 2 ** 53, 1e300),
  fc.array(text, { maxLength: 2 }),
  fc.dictionary(text, text, { maxKeys: 2 }),
  fc.jsonValue(),
);

const escape = (part: string) => encodeURIComponent(part.toWellFormed());

function realPath({ path }: Route) {
  return path
    .replace('{org}', history.org)
    .replace('{name}', 'invoice.paid')
    .replace('{email}', 'nobody@example.com')
    .replace('endpoints/{id}', `endpoints/${history.endpoint.id}`)
    .replace('events/{id}', `events/${history.eventId}`)
    .replace('deliveries/{id}', `deliveries/${history.deliveryId}`);
}

/** A body that is accepted, so that one bad member gets as far into the service as it can. */
function goodBody(route: Route) {
  const url = history.endpoint.receiver.origin;
  const bodies: Record<string, object> = {
    publishEvent: markEvent(history.org),
    publishEvents: { events: [markEvent(history.org)] },
    createEndpoint: { url },
    updateEndpoint: { url },
    sendTest: {},
    eraseEvents: { ...route.body!.example, organization: history.org },
  };
  return bodies[route.operationId] ?? route.body!.example;
}

async function expectNoFault(method: string, path: string, body?: unknown) {
  expect((await api.kennmarq.call(method, path, body)).status).toBeLessThan(500);
}

const named = (someRoutes: Route[]) =>
  someRoutes.map((route) => [route.operationId, route] as const);

test.each(named(routes.filter((route) => route.body)))(
  '%s takes any member',
  async (_id, route) => {
    const names = Object.keys((route.body!.schema as z.ZodObject).shape);
    const good = await api.kennmarq.call(route.method, realPath(route), goodBody(route));
    expect(good.status).toBeLessThan(300);

    const property = fc.asyncProperty(fc.constantFrom(...names), value, (name, member) =>
      expectNoFault(route.method, realPath(route), { ...goodBody(route), [name]: member }),
    );
    await fc.assert(property, options);
  },
);

test.each(named(routes.filter((route) => route.query)))(
  '%s takes any query',
  async (_id, route) => {
    const names = fc.constantFrom(...Object.keys(route.query!.shape));
    const property = fc.asyncProperty(names, text, (name, part) =>
      expectNoFault('GET', `${realPath(route)}?${name}=${escape(part)}`),
    );
    await fc.assert(property, options);
  },
);

test('every call takes any path and any body', async () => {
  const withParams = fc.constantFrom(...routes.filter(({ path }) => path.includes('{')));
  const part = fc.oneof(text.map(escape), fc.constantFrom('%', '%ff', '%c0%80'));
  const anyPath = fc.asyncProperty(withParams, part, ({ method, path }, last) =>
    expectNoFault(
      method,
      path.replace('{org}/members', `${history.org}/members`).replace(/\{\w+\}/, `x${last}`),
    ),
  );
  await fc.assert(anyPath, { ...options, numRuns: 150 });

  const withBody = fc.constantFrom(...routes.filter((route) => route.body));
  const body = fc.oneof(fc.json(), text, fc.uint8Array());
  const anyBody = fc.asyncProperty(withBody, body, (route, bytes) =>
    expectNoFault(route.method, realPath(route), bytes),
  );
  await fc.assert(anyBody, { ...options, numRuns: 150 });
  expect(world.logLines.join()).not.toContain('A request failed');
});

test('any JSON value is accepted as data, and read back as it was written', async () => {
  const property = fc.asyncProperty(value, async (member) => {
    const spaced = markEventText(history.org, JSON.stringify(member, null, 2));
    const { id } = (await api.kennmarq.post('/events', spaced)).json;
    const { text: answer } = await api.kennmarq.get(`/events/${id}`);
    expect(answer).toContain(`"manifest":${JSON.stringify(member)}}`);
  });
  await fc.assert(property, options);
});

test('any reference is accepted, and can be searched for', async () => {
  const property = fc.asyncProperty(text, async (reference) => {
    const event = markEvent(history.org, { data: { mark_id: reference } });
    expect((await api.kennmarq.post('/events', event)).status).toBe(202);
    expect((await api.kennmarq.get(`/events?reference=${escape(reference)}`)).status).toBe(200);
  });
  await fc.assert(property, options);
});

test('an unknown path gets 404, and an unknown method 405', async () => {
  expectProblem(await api.kennmarq.get('/event'), 404, 'not_found');
  const answer = await api.kennmarq.delete('/events');
  expectProblem(answer, 405, 'method_not_allowed');
  expect(answer.headers.get('allow')).toBe('GET, HEAD, POST');
});
