import { z } from 'zod';
import { appContext } from '@/app/_server/context';
import { defineRead, readResponse } from '@/app/_server/define-read';
import { typeManual, type TypeManual } from '@/app/_server/type-manual';
import type { ReadHandler } from '@/components/data/read-format';
import { notFound } from '@/lib/values/refusal';
import { visibleProducts } from '@/lib/history';

const MAX_PATH_LENGTH = 64;

/** The names of the fields on the way, as a JSON list. Null if it is something else. */
function readPath(text = '[]'): string[] | null {
  try {
    return z.array(z.string()).max(MAX_PATH_LENGTH).parse(JSON.parse(text));
  } catch {
    return null;
  }
}

const forViewer = defineRead(async (ctx, actor, query) => {
  const product = (await visibleProducts(ctx, actor)).find(({ id }) => id === query.product);
  const path = readPath(query.path);
  if (product === undefined || path === null) throw notFound('event type');
  return typeManual(product, query.type ?? '', path, ctx.clock.now());
});

/** What a public catalog has, anyone may read. */
export const GET: ReadHandler<TypeManual> = async (request) => {
  const {
    product: id = '',
    type = '',
    ...query
  } = Object.fromEntries(new URL(request.url).searchParams);
  const { products, clock } = appContext();
  const product = products.get(id);
  const path = readPath(query.path);
  if (!product?.publicCatalog || !product.eventTypes.has(type) || path === null) {
    return forViewer(request);
  }
  return readResponse({ ok: true, data: typeManual(product, type, path, clock.now()) });
};
