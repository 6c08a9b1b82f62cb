import { defineRead } from '@/app/_server/define-read';
import { listOrganizationChoices } from '@/lib/history';

export const GET = defineRead(listOrganizationChoices);
