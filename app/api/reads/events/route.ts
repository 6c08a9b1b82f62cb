import { defineRead } from '@/app/_server/define-read';
import { withoutData } from '@/lib/history/history';
import { listEvents } from '@/lib/history/events/list-events';
import { reachFiltered } from '@/lib/history/list-filter-choices';

export const GET = defineRead(async (ctx, actor, query) => {
  await reachFiltered(ctx, actor, query);
  const page = await listEvents(ctx, actor, query);
  return { ...page, items: page.items.map(withoutData) };
});
