import { defineRead } from '@/app/_server/define-read';
import { getEndpointReport } from '@/lib/history';

export const GET = defineRead((ctx, actor, { id = '', range }) =>
  getEndpointReport(ctx, actor, id, { range }),
);
