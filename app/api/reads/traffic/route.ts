import { defineRead } from '@/app/_server/define-read';
import { getTraffic } from '@/lib/overview';

export const GET = defineRead(getTraffic);
