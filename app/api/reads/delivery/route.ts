import { defineRead } from '@/app/_server/define-read';
import { withoutBody } from '@/lib/history/history';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';

export const GET = defineRead(async (ctx, actor, { id = '' }) =>
  withoutBody(await getDelivery(ctx, actor, id)),
);
