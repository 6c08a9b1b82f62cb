import type { Metadata } from 'next';
import { NextIntlClientProvider } from 'next-intl';
import { getLocale, getMessages } from 'next-intl/server';
import type { ReactNode } from 'react';
import { Providers } from '@/components/frame/providers';
import { currentTheme } from './_server/current-theme';
import './globals.css';

// Every page carries a nonce of its own, so none can be made at build time.
export const dynamic = 'force-dynamic';

export const metadata: Metadata = { title: { default: 'Postbode', template: '%s · Postbode' } };

export default async function RootLayout({
  children,
}: {
  children: ReactNode;
}): Promise<ReactNode> {
  const messages = { ...(await getMessages()), mail: undefined };
  return (
    <html lang={await getLocale()} data-theme={await currentTheme()}>
      <body>
        <NextIntlClientProvider messages={messages}>
          <Providers>{children}</Providers>
        </NextIntlClientProvider>
      </body>
    </html>
  );
}
