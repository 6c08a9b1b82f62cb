import { defineRead } from '@/app/_server/define-read';
import { listDeliveries } from '@/lib/history/deliveries/list-deliveries';
import { reachFiltered } from '@/lib/history/list-filter-choices';

export const GET = defineRead(async (ctx, actor, query) => {
  await reachFiltered(ctx, actor, query);
  return listDeliveries(ctx, actor, query);
});
