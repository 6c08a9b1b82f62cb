import type { ReactNode } from 'react';
import { organizationLinks } from '@/app/(dashboard)/navigation';
import { loadPage } from '@/app/_server/load-page';
import { organizationOf, type OrganizationProps } from '@/app/_server/page-props';
import { NavTabs } from '@/components/frame/nav-links';
import { Badge } from '@/components/ui/badge';
import { can, reachOrganization } from '@/lib/access';
import { productById } from '@/lib/catalog';

/** Staff have the installation in their sidebar, so an organization's own pages show as tabs. */
export default async function OrganizationLayout(
  props: OrganizationProps & { children: ReactNode },
): Promise<ReactNode> {
  const ref = await organizationOf(props);
  const visited = await loadPage(async (ctx, actor) => {
    if (!can(actor, 'read_installation')) return null;
    const organization = await reachOrganization(ctx, actor, ref, 'read');
    return {
      name: organization.name,
      productName: productById(ctx.products, ref.productId).name,
      links: await organizationLinks(ctx, actor, organization),
    };
  });

  return (
    <>
      {visited && (
        <div className="-mt-2 border-b">
          <p className="flex flex-wrap items-center gap-x-2.5 gap-y-1 wrap-anywhere">
            <span className="text-base font-semibold">{visited.name}</span>
            <Badge>{visited.productName}</Badge>
            <span className="font-mono text-xs text-muted">{ref.externalId}</span>
          </p>
          <NavTabs label={visited.name} links={visited.links} />
        </div>
      )}
      {props.children}
    </>
  );
}
