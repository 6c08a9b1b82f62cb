import { defineRead } from '@/app/_server/define-read';
import { listDeliveries } from '@/lib/services/deliveries/list-deliveries';

export const GET = defineRead(listDeliveries);
