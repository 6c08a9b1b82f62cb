import { defineRead } from '@/app/_server/define-read';
import { listEvents, reachFiltered, withoutData } from '@/lib/history';

export const GET = defineRead(async (ctx, actor, query) => {
  await reachFiltered(ctx, actor, query);
  const page = await listEvents(ctx, actor, query);
  return { ...page, items: page.items.map(withoutData) };
});
