import type { Metadata } from 'next';
import { getLocale, getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { organizationOf, type OrganizationProps } from '@/app/_server/page-props';
import { productById, signingFacts } from '@/lib/catalog';
import { getSetup } from '@/lib/endpoints';
import { EventTypes } from './_guide/event-types';
import { Verifying } from './_guide/verifying';
import { LiveSetup } from './live-setup';
import { productOffer } from './product-offer';
import { EgressAddresses } from '@/components/receiver-security/security-facts';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('setup'))('title') };
}

export default async function SetupPage(props: OrganizationProps): Promise<ReactNode> {
  const organization = await organizationOf(props);
  const { setup, product, snippets, now } = await loadPage(async (ctx, actor) => {
    const setup = await getSetup(ctx, actor, organization);
    const product = productById(ctx.products, organization.productId);
    return { setup, product, snippets: ctx.snippets(product), now: ctx.clock.now() };
  });

  return (
    <LiveSetup
      organization={organization}
      product={productOffer(product, await getLocale())}
      initial={setup}
    >
      <EventTypes product={product} now={now} />
      <Verifying
        snippets={snippets}
        signing={signingFacts(product)}
        timeoutSeconds={product.timeoutSeconds}
      />
      <EgressAddresses addresses={product.egressAddresses} />
    </LiveSetup>
  );
}
