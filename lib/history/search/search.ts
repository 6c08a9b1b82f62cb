import { z } from 'zod';
import { authorizeKey, can, type Actor } from '@/lib/access';
import type { DeliveryView, EndpointLabel, EventView } from '../history';
import { parseInput } from '@/lib/values/parse-input';
import { isEventId } from '@/lib/values/ids';
import { pageNumber, type Listing, type Page } from '@/lib/values/page';
import { listLinkIn, searchTermsOf } from './search-terms';
import type { Context } from '@/lib/context';
import { explainMiss, type Miss } from './explain-miss';
import { findDeliveries, findEndpoints, findEvents } from './find-history';
import { findOrganizations, matchOrganizations, type OrganizationHit } from './find-organizations';
import { findRefusedPublishes, mentions, type RefusedPublishView } from './find-refused-publishes';

const searchQuery = z.object({
  q: z.string().default(''),
  // Each list of hits pages on by itself.
  cursor: z.string().refine(isEventId).optional().catch(undefined),
  endpoints: pageNumber,
  organizations: pageNumber,
  refused: pageNumber,
});

type Pages = Omit<z.output<typeof searchQuery>, 'q'>;

export interface Hits {
  /** The part of the input that found these. */
  term: string;
  events: Page<EventView>;
  deliveries: DeliveryView[];
  endpoints: Listing<EndpointLabel>;
  organizations: Listing<OrganizationHit>;
  /** Null for all but staff. */
  refusedPublishes: Listing<RefusedPublishView> | null;
}

export type SearchResult =
  | { hits: Hits; link?: undefined; miss?: undefined }
  | { hits: null; link: string; miss?: undefined }
  | { hits: null; link?: undefined; miss: Miss };

export function countHits(hits: Hits): number {
  const { events, deliveries, endpoints, organizations, refusedPublishes } = hits;
  const shown = events.items.length + deliveries.length;
  return shown + endpoints.total + organizations.total + (refusedPublishes?.total ?? 0);
}

async function findHits(ctx: Context, actor: Actor, term: string, pages: Pages): Promise<Hits> {
  const matching = await matchOrganizations(ctx.db, actor, term);
  const [events, deliveries, endpoints, organizations, refusedPublishes] = await Promise.all([
    findEvents(ctx.db, actor, term, pages.cursor),
    findDeliveries(ctx.db, actor, term),
    findEndpoints(ctx.db, actor, term, pages.endpoints),
    findOrganizations(ctx.db, matching, term, pages.organizations),
    can(actor, 'read_installation')
      ? findRefusedPublishes(ctx, pages.refused, mentions(term, matching))
      : null,
  ]);
  return { term, events, deliveries, endpoints, organizations, refusedPublishes };
}

/** Takes whatever a customer pasted into a ticket, and finds it among what the actor may see. */
export async function search(ctx: Context, actor: Actor, query: unknown): Promise<SearchResult> {
  authorizeKey(actor, 'read');
  const { q, ...pages } = parseInput(searchQuery, query);
  const terms = searchTermsOf(q);
  const link = listLinkIn(q, ctx.config.publicUrl);

  // The ids in a list's link are its filters and its cursor, and not what is sought. Only the text
  // as a whole is still tried, as a reference may be a URL.
  for (const term of link === undefined ? terms : terms.slice(0, 1)) {
    const hits = await findHits(ctx, actor, term, pages);
    if (countHits(hits) > 0) return { hits };
  }
  if (link !== undefined) return { hits: null, link };
  return { hits: null, miss: await explainMiss(ctx, actor, terms) };
}
