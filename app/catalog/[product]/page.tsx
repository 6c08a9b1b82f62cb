import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { EventTypes } from '@/app/(dashboard)/orgs/[product]/[org]/setup/_guide/event-types';
import { Verifying } from '@/app/(dashboard)/orgs/[product]/[org]/setup/_guide/verifying';
import { appContext } from '@/app/_server/context';
import { currentTheme } from '@/app/_server/current-preferences';
import { BrandLinks } from '@/components/frame/brand-links';
import { Logo } from '@/components/frame/logo';
import { PreferenceMenu } from '@/components/frame/preference-menu';
import { PageHeader } from '@/components/ui/page-header';
import { signingFacts } from '@/lib/catalog';
import { Retries } from './retries';

interface CatalogProps {
  params: Promise<{ product: string }>;
}

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('catalog'))('title') };
}

/** The Set-up page's guide, for anyone. */
export default async function CatalogPage({ params }: CatalogProps): Promise<ReactNode> {
  const { product: id } = await params;
  const ctx = appContext();
  const product = ctx.products.get(id);
  if (!product?.publicCatalog) notFound();
  const t = await getTranslations('catalog');

  return (
    <div className="mx-auto flex max-w-4xl flex-col gap-8 px-4 py-6 sm:px-6">
      <header className="flex flex-wrap items-center justify-between gap-3">
        <Logo />
        <PreferenceMenu theme={await currentTheme()} />
      </header>
      <main className="flex flex-col gap-6">
        <PageHeader title={t('title')} description={t('description', { product: product.name })} />
        <EventTypes product={product} now={ctx.clock.now()} />
        <Verifying
          snippets={ctx.snippets(product)}
          signing={signingFacts(product)}
          timeoutSeconds={product.timeoutSeconds}
        />
        <Retries product={product} />
      </main>
      <BrandLinks />
    </div>
  );
}
