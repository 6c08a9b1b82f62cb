import { defineRead } from '@/app/_server/define-read';
import { getOverview } from '@/lib/overview';

export const GET = defineRead(getOverview);
