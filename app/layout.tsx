import type { Metadata } from 'next';
import { NextIntlClientProvider } from 'next-intl';
import { getLocale, getMessages } from 'next-intl/server';
import { headers } from 'next/headers';
import type { ReactNode } from 'react';
import { Providers } from '@/components/frame/providers';
import { currentBrand } from './_server/current-brand';
import { currentTheme } from './_server/current-preferences';
import './globals.css';

// Every page carries a nonce of its own, so none can be made at build time.
export const dynamic = 'force-dynamic';

export async function generateMetadata(): Promise<Metadata> {
  const { name, icon } = await currentBrand();
  return { title: { default: name, template: `%s · ${name}` }, icons: icon };
}

export default async function RootLayout({
  children,
}: {
  children: ReactNode;
}): Promise<ReactNode> {
  const messages = { ...(await getMessages()), mail: undefined };
  const brand = await currentBrand();
  const isForFrame = (await headers()).get('sec-fetch-dest') === 'iframe';
  return (
    <html lang={await getLocale()} data-theme={await currentTheme()}>
      <head>
        {brand.color && <link rel="stylesheet" href={`/brand/colors/${brand.color.slice(1)}`} />}
      </head>
      <body>
        <NextIntlClientProvider messages={messages}>
          <Providers brand={brand} isForFrame={isForFrame}>
            {children}
          </Providers>
        </NextIntlClientProvider>
      </body>
    </html>
  );
}
