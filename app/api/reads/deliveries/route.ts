import { defineRead } from '@/app/_server/define-read';
import { listDeliveries } from '@/lib/history/deliveries/list-deliveries';

export const GET = defineRead(listDeliveries);
