import { defineRead } from '@/app/_server/define-read';
import { listDeliveries, reachFiltered } from '@/lib/history';

export const GET = defineRead(async (ctx, actor, query) => {
  await reachFiltered(ctx, actor, query);
  return listDeliveries(ctx, actor, query);
});
