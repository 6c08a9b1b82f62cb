import { defineRead } from '@/app/_server/define-read';
import { listRecentOperations } from '@/lib/operations';

export const GET = defineRead(listRecentOperations);
