import { defineRead } from '@/app/_server/define-read';
import { withoutBody } from '@/lib/history/history';
import { getDeliveryReport } from '@/lib/history/deliveries/get-delivery-report';

export const GET = defineRead(async (ctx, actor, { id = '' }) =>
  withoutBody(await getDeliveryReport(ctx, actor, id)),
);
