import { defineRead } from '@/app/_server/define-read';
import { withoutData } from '@/lib/domain/history';
import { listEvents } from '@/lib/services/events/list-events';

export const GET = defineRead(async (ctx, actor, query) => {
  const page = await listEvents(ctx, actor, query);
  return { ...page, items: page.items.map(withoutData) };
});
