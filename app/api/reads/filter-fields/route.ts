import { defineRead } from '@/app/_server/define-read';
import { listFilterFields } from '@/lib/filters';
import { visibleProducts } from '@/lib/history';
import { notFound } from '@/lib/values/refusal';

export const GET = defineRead(async (ctx, actor, { product: id, types }) => {
  const product = (await visibleProducts(ctx, actor)).find((each) => each.id === id);
  if (product === undefined) throw notFound('product');
  return listFilterFields(product, types ? types.split(',') : []);
});
