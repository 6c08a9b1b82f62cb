import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { appContext } from '@/app/_server/context';
import { currentTheme } from '@/app/_server/current-preferences';
import { BarePage } from '@/components/frame/bare-page';
import { PreferenceMenu } from '@/components/frame/preference-menu';
import { Card } from '@/components/ui/card';
import { AddressNotice } from './address-notice';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('signIn'))('title') };
}

export default async function SignInLayout(props: { children: ReactNode }): Promise<ReactNode> {
  // Reading the request first keeps the build, which has no context, from rendering further.
  const theme = await currentTheme();
  return (
    <BarePage>
      <Card className="flex w-full flex-col gap-5 p-6 sm:p-8">
        <AddressNotice publicUrl={appContext().config.publicUrl} />
        {props.children}
      </Card>
      <div className="framed:hidden">
        <PreferenceMenu theme={theme} />
      </div>
    </BarePage>
  );
}
