import { describe, expect, test } from 'vitest';
import { expectProblem, idsOf, sharedApi } from './fixture';

// An endpoint with a made-up URL gets no event and the clock stands still, so none is ever called.
const { world, api, addCustomer, addHistory } = sharedApi();

const url = 'https://hooks.example.com/in';

async function create(input: object, product: 'kennmarq' | 'korzen' = 'kennmarq') {
  const { externalId } = await world.addOrganization(product);
  return api[product].post(`/organizations/${externalId}/endpoints`, { url, ...input });
}

describe('creating an endpoint', () => {
  test('shows its secret once, and its custom headers never', async () => {
    const headers = { 'X-Api-Key': 'private' };
    const { status, json, text } = await create({ mode: 'event', headers });
    const { secret, ...endpoint } = json;

    expect(status).toBe(201);
    expect(secret).toMatch(/^whsec_[A-Za-z0-9]{64}$/);
    expect(text).not.toContain('private');
    expect(endpoint).toMatchObject({
      url,
      mode: 'event',
      environment: 'live',
      status: 'active',
      event_types: null,
      header_names: ['X-Api-Key'],
      last_attempt: null,
    });
    expect((await api.kennmarq.get(`/endpoints/${json.id}`)).json).toEqual(endpoint);
    const list = await api.kennmarq.get(`/organizations/${json.organization}/endpoints`);
    expect(list.json).toEqual({ data: [endpoint], next_cursor: null });
  });

  test('takes types and an interval', async () => {
    const settings = { mode: 'summary', event_types: ['bot_high'], summary_minutes: 5 };
    const { json } = await create(settings, 'korzen');
    expect(json).toMatchObject({ ...settings, secret: expect.stringMatching(/^kz_whs_/) });
  });

  test("puts it in the key's environment, and no other", async () => {
    const { externalId } = await world.addOrganization('kennmarq');
    const tester = await api.client('kennmarq', 'test');
    const path = `/organizations/${externalId}/endpoints`;

    expect((await tester.post(path, { url })).json.environment).toBe('test');
    const live = await tester.post(path, { url, environment: 'live' });
    expectProblem(live, 422, 'invalid_request', 'environment');
  });

  test.each([
    [{ mode: 'event' }, 'invalid_request', 'mode'],
    [{ mode: 'summary', summary_minutes: 7 }, 'invalid_request', 'summary_minutes'],
    [{ event_types: ['human'] }, 'unknown_type', 'event_types'],
    [{ event_types: [] }, 'invalid_request', 'event_types'],
    [{ headers: { 'Korzen-Signature': 'x' } }, 'invalid_request', 'headers'],
    [{ url: undefined }, 'invalid_request', 'url'],
  ])('refuses %j', async (input, code, field) => {
    expectProblem(await create(input, 'korzen'), 422, code, field);
  });

  test('stops at 20, also under concurrent requests', async () => {
    const { externalId } = await world.addOrganization('kennmarq');
    const add = () => api.kennmarq.post(`/organizations/${externalId}/endpoints`, { url });
    const answers = await Promise.all(Array.from({ length: 21 }, add));

    const refused = answers.filter(({ status }) => status !== 201);
    expect(refused).toHaveLength(1);
    expectProblem(refused[0]!, 409, 'too_many_endpoints');
  });
});

describe('a URL', () => {
  const long = `${url}?token=`.padEnd(2000, 'x');

  test.each([
    [` ${url}\u00A0`, url],
    [`${url}\u200B`, url],
    ['HTTPS://Hooks.Example.com', 'https://hooks.example.com/'],
    ['https://bücher.example/x', 'https://xn--bcher-kva.example/x'],
    ['https://hooks.example.com./a/../B?c=%2f', 'https://hooks.example.com./a/../B?c=%2f'],
    [long, long],
  ])('is saved clean (%#)', async (typed, saved) => {
    expect((await create({ url: typed })).json.url).toBe(saved);
  });

  test.each([
    ['https://2130706433/', 'not an IP address'],
    ['https://0x7f.1/', 'not an IP address'],
    ['https://[::1]/', 'not an IP address'],
    ['https://u:hunter2@example.com/', 'user name or password'],
    ['http://hooks.example.com/', 'https://'],
    ['https://hooks.example.com:8443/', 'port 443'],
    ['https://intranet/', 'public host name'],
  ])('such as %s is refused, naming the rule', async (typed, rule) => {
    const answer = await create({ url: typed });
    expectProblem(answer, 422, 'invalid_url', 'url');
    expect(answer.json.detail).toContain(rule);
    expect(answer.text).not.toContain('hunter2');
  });

  test('keeps its token from a read key and the log, though the receiver echoes it', async () => {
    const { organization, endpoint, org } = await addCustomer();
    const { receiver } = endpoint;
    receiver.respond = ({ path }, response) => void response.writeHead(404).end(`No ${path} here`);
    const tokenUrl = `${receiver.origin}/hooks/pathtoken?key=querytoken`;
    const changed = await api.kennmarq.patch(`/endpoints/${endpoint.id}`, { url: tokenUrl });
    await world.publish(organization);
    await world.work();

    const reader = await api.client('kennmarq', 'live', 'read');
    const deliveries = await reader.get(`/deliveries?organization=${org}`);
    const delivery = await reader.get(`/deliveries/${idsOf(deliveries)[0]}`);
    const seen = await reader.get(`/endpoints/${endpoint.id}`);
    const list = await reader.get(`/organizations/${org}/endpoints`);

    expect(changed.json.url).toBe(tokenUrl);
    expect(seen.json.url).toBe(receiver.origin);
    expect(delivery.json.attempts[0].response).toMatch(/^No .* here$/);
    const texts = [deliveries, delivery, seen, list].map(({ text }) => text);
    expect([...texts, ...world.logLines].join()).not.toMatch(/pathtoken|querytoken/);
  });
});

describe('changing an endpoint', () => {
  test('keeps what is left out, and null clears a setting', async () => {
    const settings = { event_types: ['mark.failed'], rate_limit_per_minute: 60 };
    const path = `/endpoints/${(await create(settings)).json.id}`;

    const moved = await api.kennmarq.patch(path, { url: `${url}/2` });
    expect(moved.json).toMatchObject({ ...settings, url: `${url}/2` });
    const widened = await api.kennmarq.patch(path, { event_types: null });
    expect(widened.json).toEqual({ ...moved.json, event_types: null });
  });

  test('never changes its environment', async () => {
    const path = `/endpoints/${(await create({})).json.id}`;
    const answer = await api.kennmarq.patch(path, { environment: 'test' });
    expectProblem(answer, 422, 'invalid_request', 'environment');
  });

  test('to a new URL clears the failure, and sends what is queued there', async () => {
    const { endpoint, eventId } = await addHistory(500);
    const path = `/endpoints/${endpoint.id}`;
    expect((await api.kennmarq.get(path)).json).toMatchObject({
      status: 'failing',
      last_attempt: { ok: false, status: 500 },
    });

    const receiver = await world.addReceiver();
    expect((await api.kennmarq.patch(path, { url: receiver.origin })).json.status).toBe('active');
    await world.work();
    expect(receiver.requests.map(({ headers }) => headers['webhook-id'])).toEqual([eventId]);
  });
});

test('deleting an endpoint cancels what is queued, and keeps the history', async () => {
  const { endpoint, org, deliveryId } = await addHistory(500);
  expect((await api.kennmarq.delete(`/endpoints/${endpoint.id}`)).status).toBe(204);

  expectProblem(await api.kennmarq.get(`/endpoints/${endpoint.id}`), 404, 'not_found');
  expect(idsOf(await api.kennmarq.get(`/organizations/${org}/endpoints`))).toEqual([]);
  expect((await api.kennmarq.get(`/deliveries/${deliveryId}`)).json).toMatchObject({
    status: 'cancelled',
    cancel_reason: 'deleted',
    attempts: [{ status: 500 }],
  });
  expectProblem(await api.kennmarq.post(`/deliveries/${deliveryId}/resend`), 409, 'not_resendable');
});
