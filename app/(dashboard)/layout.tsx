import { getLocale, getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { appContext } from '@/app/_server/context';
import { requireActor } from '@/app/_server/current-actor';
import { currentTheme } from '@/app/_server/current-preferences';
import { AccountMenu } from '@/components/frame/account-menu';
import { Frame } from '@/components/frame/frame';
import { rememberLocale } from '@/lib/identity';
import { signOutAction } from './actions';
import { loadNavigation, viewerStamp } from './navigation';

export default async function DashboardLayout(props: { children: ReactNode }): Promise<ReactNode> {
  const t = await getTranslations();
  const ctx = appContext();
  const actor = await requireActor();
  await rememberLocale(ctx, actor, await getLocale());

  const standing =
    actor.kind === 'portal'
      ? t('frame.portalSession')
      : actor.staffRole && t(`common.role.${actor.staffRole}`);
  const account = (
    <AccountMenu
      email={actor.email}
      standing={standing}
      theme={await currentTheme()}
      signOut={signOutAction}
    />
  );

  const navigation = await loadNavigation(ctx, actor);
  return (
    <Frame
      navigation={navigation}
      viewer={viewerStamp(actor, navigation)}
      isPortal={actor.kind === 'portal'}
      account={account}
    >
      {props.children}
    </Frame>
  );
}
