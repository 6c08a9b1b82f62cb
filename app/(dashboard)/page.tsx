import { redirect } from 'next/navigation';
import { loadPage } from '@/app/_server/load-page';
import { organizationKey } from '@/components/frame/nav-model';
import { can, type PersonActor } from '@/lib/access';
import { organizationPath } from '@/lib/values/paths';
import { notFound } from '@/lib/values/refusal';
import type { Context } from '@/lib/context';
import { getFirstSteps } from '@/lib/overview';
import { loadNavigation } from './navigation';

async function homeOf(ctx: Context, actor: PersonActor): Promise<string> {
  const isNew = can(actor, 'manage_installation') && (await getFirstSteps(ctx, actor)) !== null;
  if (isNew) return '/admin/organizations';
  if (can(actor, 'read_installation')) return '/overview';

  const { organizations, lastVisited } = await loadNavigation(ctx, actor);
  const home =
    organizations.find((each) => organizationKey(each) === lastVisited) ?? organizations[0];
  if (home === undefined) throw notFound('organization');
  return organizationPath(home, 'setup');
}

export default async function HomePage(): Promise<never> {
  redirect(await loadPage(homeOf));
}
