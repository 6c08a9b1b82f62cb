import { defineRead } from '@/app/_server/define-read';
import { listOrganizationChoices } from '@/lib/history/list-filter-choices';

export const GET = defineRead(listOrganizationChoices);
