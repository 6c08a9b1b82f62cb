import { defineRead } from '@/app/_server/define-read';
import { getEvent, withoutData } from '@/lib/history';

export const GET = defineRead(async (ctx, actor, { id = '' }) =>
  withoutData(await getEvent(ctx, actor, id)),
);
