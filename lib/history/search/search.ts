import { z } from 'zod';
import type { Actor } from '@/lib/access/actor';
import type { DeliveryView, EndpointLabel, EventView } from '../history';
import { parseInput } from '@/lib/values/parse-input';
import { can } from '@/lib/access/permissions';
import { toReference } from '@/lib/publishing/references';
import { searchTermsOf } from './search-terms';
import { authorizeKey } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { explainMiss, type Miss } from './explain-miss';
import { findDeliveries, findEndpoints, findEvents } from './find-history';
import { findOrganizations, type OrganizationHit } from './find-organizations';
import { findRefusedPublishes, type RefusedPublishView } from './find-refused-publishes';

export const searchQuery = z.object({ q: z.string().default('') });

export interface Hits {
  /** The part of the input that found these. */
  term: string;
  events: EventView[];
  hasMoreEvents: boolean;
  deliveries: DeliveryView[];
  endpoints: EndpointLabel[];
  organizations: OrganizationHit[];
  refusedPublishes: RefusedPublishView[];
}

export type SearchResult = { hits: Hits; miss: null } | { hits: null; miss: Miss };

export function countHits(hits: Hits): number {
  const { events, deliveries, endpoints, organizations, refusedPublishes } = hits;
  return [events, deliveries, endpoints, organizations, refusedPublishes].flat().length;
}

async function findHits(ctx: Context, actor: Actor, term: string): Promise<Hits> {
  const [events, deliveries, endpoints, organizations] = await Promise.all([
    findEvents(ctx.db, actor, term),
    findDeliveries(ctx.db, actor, term),
    findEndpoints(ctx.db, actor, term),
    findOrganizations(ctx.db, actor, term),
  ]);
  const refusedPublishes = can(actor, 'read_installation')
    ? await findRefusedPublishes(ctx, {
        OR: [
          { refs: { has: toReference(term) } },
          { organization: term },
          ...organizations.map((hit) => ({
            productId: hit.productId,
            organization: hit.externalId,
          })),
        ],
      })
    : [];

  return {
    term,
    events: events.items,
    hasMoreEvents: events.nextCursor !== null,
    deliveries,
    endpoints,
    organizations,
    refusedPublishes,
  };
}

/** Takes whatever a customer pasted into a ticket, and finds it among what the actor may see. */
export async function search(ctx: Context, actor: Actor, query: unknown): Promise<SearchResult> {
  authorizeKey(actor, 'read');
  const terms = searchTermsOf(parseInput(searchQuery, query).q);
  for (const term of terms) {
    const hits = await findHits(ctx, actor, term);
    if (countHits(hits) > 0) return { hits, miss: null };
  }
  return { hits: null, miss: await explainMiss(ctx, actor, terms) };
}
