import { createHash } from 'node:crypto';
import { getLocale, getTranslations } from 'next-intl/server';
import { cookies } from 'next/headers';
import type { Navigation, NavLink } from '@/components/frame/nav-model';
import { preferenceCookies } from '@/components/frame/preferences';
import { can, type PersonActor } from '@/lib/access';
import { organizationPath } from '@/lib/values/paths';
import { capitalize, nounOf, productById } from '@/lib/catalog';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { withQuery } from '@/lib/values/with-query';
import type { Context } from '@/lib/context';
import { visibleProducts } from '@/lib/history';
import { listOwnOrganizations } from '@/lib/identity';

export async function organizationLinks(
  ctx: Context,
  actor: PersonActor,
  organization: OrganizationRef & { id: number },
): Promise<NavLink[]> {
  const t = await getTranslations('frame.nav');
  const noun = nounOf(productById(ctx.products, organization.productId), await getLocale());
  const filter = { product: organization.productId, organization: organization.externalId };

  const links: NavLink[] = [
    { icon: 'setup', label: t('setup'), href: organizationPath(organization, 'setup') },
    { icon: 'events', label: capitalize(noun.plural), href: withQuery('/events', filter) },
    { icon: 'deliveries', label: t('deliveries'), href: withQuery('/deliveries', filter) },
  ];
  if (can(actor, 'read_members', organization.id)) {
    links.push({
      icon: 'people',
      label: t('people'),
      href: organizationPath(organization, 'people'),
    });
  }
  if (can(actor, 'read_audit_log', organization.id)) {
    links.push({ icon: 'audit', label: t('audit'), href: organizationPath(organization, 'audit') });
  }
  return links;
}

const staffPages = [
  { name: 'overview', href: '/overview', permission: 'read_installation' },
  { name: 'events', href: '/events', permission: 'read' },
  { name: 'deliveries', href: '/deliveries', permission: 'read' },
  { name: 'organizations', href: '/admin/organizations', permission: 'read_installation' },
  { name: 'alerts', href: '/admin/alerts', permission: 'manage_alerts' },
  { name: 'keys', href: '/admin/keys', permission: 'manage_installation' },
  { name: 'staff', href: '/admin/staff', permission: 'manage_installation' },
  { name: 'audit', href: '/audit', permission: 'read_audit_log' },
] as const;

export async function loadNavigation(ctx: Context, actor: PersonActor): Promise<Navigation> {
  const t = await getTranslations('frame.nav');
  const staffLinks = staffPages
    .filter(({ permission }) => can(actor, permission))
    .map(({ name, href }) => ({ icon: name, label: t(name), href }));

  // Staff reach every organization through the list, their own ones too.
  const own = staffLinks.length > 0 ? [] : await listOwnOrganizations(ctx, actor);
  const organizations = await Promise.all(
    own.map(async (organization) => ({
      productId: organization.productId,
      externalId: organization.externalId,
      name: organization.name,
      productName: productById(ctx.products, organization.productId).name,
      links: await organizationLinks(ctx, actor, organization),
    })),
  );

  const lastVisited = (await cookies()).get(preferenceCookies.organization)?.value ?? null;
  const products = await visibleProducts(ctx, actor);
  const productNames = Object.fromEntries(products.map(({ id, name }) => [id, name]));
  return { staffLinks, organizations, productNames, lastVisited };
}

/** Changes whenever the frame would look different: for another person, role or organization. */
export function viewerStamp(actor: PersonActor, { staffLinks, organizations }: Navigation): string {
  const roles = actor.kind === 'portal' ? actor.role : actor.staffRole;
  const viewer = JSON.stringify([actor.email, roles, staffLinks, organizations]);
  return createHash('sha256').update(viewer).digest('base64url');
}
