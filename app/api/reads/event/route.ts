import { defineRead } from '@/app/_server/define-read';
import { withoutData } from '@/lib/history/history';
import { getEvent } from '@/lib/history/events/get-event';

export const GET = defineRead(async (ctx, actor, { id = '' }) =>
  withoutData(await getEvent(ctx, actor, id)),
);
