import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { appContext } from '@/app/_server/context';
import { currentTheme } from '@/app/_server/current-theme';
import { Logo } from '@/components/frame/logo';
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
    <main className="mx-auto flex max-w-md flex-col items-center gap-6 px-4 pt-[14dvh] pb-10">
      <Logo />
      <Card className="flex w-full flex-col gap-5 p-6 sm:p-8">
        <AddressNotice publicUrl={appContext().config.publicUrl} />
        {props.children}
      </Card>
      <PreferenceMenu theme={theme} />
    </main>
  );
}
