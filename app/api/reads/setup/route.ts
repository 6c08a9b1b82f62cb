import { defineRead } from '@/app/_server/define-read';
import { getSetup } from '@/lib/endpoints';

export const GET = defineRead((ctx, actor, { productId = '', externalId = '' }) =>
  getSetup(ctx, actor, { productId, externalId }),
);
