import { afterAll, beforeAll, expect } from 'vitest';
import { serveApi, type ApiAnswer, type ApiClient, type ApiServer } from '../support/api';
import { sharedWorld, type WorldOptions } from '../support/world';

/** The API on a world, for all the tests of a file. Its members are there once the tests run. */
export function sharedApi(options?: WorldOptions) {
  const world = sharedWorld(options);
  // The two clients have their product's live admin key.
  const api = {} as ApiServer & { kennmarq: ApiClient; korzen: ApiClient };

  beforeAll(async () => {
    Object.assign(api, await serveApi(world.ctx));
    api.kennmarq = await api.client('kennmarq');
    api.korzen = await api.client('korzen');
  });
  afterAll(() => api.stop());

  /** A Kennmarq organization with one live endpoint. */
  async function addCustomer() {
    const organization = await world.addOrganization('kennmarq');
    const endpoint = await world.addEndpoint(organization);
    return { organization, endpoint, org: organization.externalId };
  }

  /** The same, with one event that its receiver has answered with this status. */
  async function addHistory(status = 200) {
    const customer = await addCustomer();
    customer.endpoint.receiver.respond = () => status;
    const eventId = await world.publish(customer.organization);
    await world.work();
    const { json } = await api.kennmarq.get(`/events/${eventId}`);
    return { ...customer, eventId, deliveryId: json.outcomes[0].delivery_id as string };
  }

  return { world, api, addCustomer, addHistory };
}

export function markEvent(organization: string, overrides: object = {}) {
  return { organization, type: 'mark.completed', data: { mark_id: 'mark_1' }, ...overrides };
}

/** An event whose `manifest` member is this JSON text, which JavaScript could not spell. */
export function markEventText(organization: string, manifest: string) {
  const data = `{"mark_id":"mark_1","manifest":${manifest}}`;
  return `{"organization":"${organization}","type":"mark.completed","data":${data}}`;
}

export function expectProblem(answer: ApiAnswer, status: number, code: string, field?: string) {
  expect(answer.json).toMatchObject({ status, code, ...(field && { field }) });
  expect(answer.status).toBe(status);
  expect(answer.headers.get('content-type')).toBe('application/problem+json');
}

export function idsOf(list: ApiAnswer): string[] {
  return list.json.data.map((item: { id: string }) => item.id);
}
