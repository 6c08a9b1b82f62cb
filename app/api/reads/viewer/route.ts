import { loadNavigation, viewerStamp } from '@/app/(dashboard)/navigation';
import { defineRead } from '@/app/_server/define-read';

export const GET = defineRead(async (ctx, actor) =>
  viewerStamp(actor, await loadNavigation(ctx, actor)),
);
