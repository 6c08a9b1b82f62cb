import { redirect } from 'next/navigation';
import { organizationOf, type OrganizationProps } from '@/app/_server/page-props';
import { organizationPath } from '@/lib/values/paths';

export default async function OrganizationPage(props: OrganizationProps): Promise<never> {
  redirect(organizationPath(await organizationOf(props), 'setup'));
}
