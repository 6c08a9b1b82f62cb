import { can, type Actor } from '@/lib/access';
import { firstTypes } from '@/lib/catalog';
import { isEventId, isUuid, timeOfEventId, timeOfUuid } from '@/lib/values/ids';
import { addMs, DAY } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import { visibleProducts } from '../visible-rows';
import { isShortId } from '../short-id';
import { SHORT_ID_REACH } from './find-history';

/** Why a search may have found nothing. It never tells whether the thing exists elsewhere. */
export interface Miss {
  /** When the id that was sought was made, if that is longer ago than anything is kept. */
  expiredIdFrom: Date | null;
  /** It starts like an event id, and is too short or too long for one. */
  malformedEventId: boolean;
  /** Among how many of the newest deliveries a short id was sought, if one was. */
  shortIdReach: number | null;
  /** Staff search every organization, and the refused publishes. */
  searchedAll: boolean;
  products: {
    id: string;
    retentionDays: number;
    types: string[];
    typeCount: number;
    takesAnyType: boolean;
    referenceFields: string[];
  }[];
}

function timeOfId(term: string): Date | null {
  if (isEventId(term)) return timeOfEventId(term);
  return isUuid(term) ? timeOfUuid(term) : null;
}

export async function explainMiss(ctx: Context, actor: Actor, terms: string[]): Promise<Miss> {
  const products = await visibleProducts(ctx, actor);
  const longestDays = Math.max(0, ...products.map((product) => product.retentionDays));
  const oldestKept = addMs(ctx.clock.now(), -longestDays * DAY);

  return {
    expiredIdFrom: terms.map(timeOfId).find((time) => time !== null && time < oldestKept) ?? null,
    malformedEventId: terms.some((term) => term.startsWith('evt_')) && !terms.some(isEventId),
    shortIdReach: terms.some(isShortId) ? SHORT_ID_REACH : null,
    searchedAll: can(actor, 'read_installation'),
    products: products.map((product) => ({
      id: product.id,
      retentionDays: product.retentionDays,
      types: firstTypes(product),
      typeCount: product.eventTypes.size,
      takesAnyType: product.svixApi,
      referenceFields: [...product.referenceFields],
    })),
  };
}
