import { defineRead } from '@/app/_server/define-read';
import { getDeliveryReport, withoutBody } from '@/lib/history';

export const GET = defineRead(async (ctx, actor, { id = '' }) =>
  withoutBody(await getDeliveryReport(ctx, actor, id)),
);
