import { defineRead } from '@/app/_server/define-read';
import { getEndpointActivity } from '@/lib/history';

export const GET = defineRead((ctx, actor, { id = '', range }) =>
  getEndpointActivity(ctx, actor, id, { range }),
);
