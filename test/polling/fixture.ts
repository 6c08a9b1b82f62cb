import { expect } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { sharedApi } from '../api/fixture';
import { apiClient } from '../support/api';

/** The API on a world in which both products also have the mode poll. */
export function sharedPolling() {
  const { world, api } = sharedApi({
    products: {
      kennmarq: { modes: ['event', 'batch', 'poll'] },
      korzen: { modes: ['poll'], body: 'data' },
    },
  });

  function readerOf({ id, secret }: { id: string; secret: string }, url = api.url) {
    const call = (query: Record<string, unknown> = {}, token = secret) =>
      apiClient(url, token).get(
        `/poll/${id}?${new URLSearchParams(query as Record<string, string>)}`,
      );
    async function read(query: Record<string, unknown> = {}) {
      const { json } = await call(query);
      const ids: string[] = json.data.map((item: { id: string }) => item.id);
      return { ids, cursor: json.next_cursor as string, data: json.data };
    }
    return { call, read };
  }

  async function addPolled(input: Record<string, unknown> = {}, productId = 'kennmarq') {
    const organization = await world.addOrganization(productId);
    const settings = { mode: 'poll', ...input };
    const endpoint = await createEndpoint(world.ctx, systemActor, organization, settings);
    const path = `/endpoints/${endpoint.id}`;
    return { organization, endpoint, path, ...readerOf(endpoint) };
  }

  async function outcomeOf(eventId: string) {
    const { json } = await api.kennmarq.get(`/events/${eventId}`);
    return json.outcomes[0] as { outcome: string; delivery_id: string };
  }

  /** Resolves once a read of an endpoint that nobody had read has taken its first look. */
  function untilRead(endpointId: string) {
    const where = { endpointId, polledAt: { not: null } };
    return expect.poll(() => world.ctx.db.lane.count({ where }), { timeout: 20_000 }).toBe(1);
  }

  return { world, api, addPolled, readerOf, outcomeOf, untilRead };
}
