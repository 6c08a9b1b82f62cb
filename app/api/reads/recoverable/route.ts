import { defineRead } from '@/app/_server/define-read';
import { recoverEndpoint } from '@/lib/operations';

export const GET = defineRead((ctx, actor, { id = '', from, to }) =>
  recoverEndpoint(ctx, actor, id, { from, to, dry_run: true }),
);
