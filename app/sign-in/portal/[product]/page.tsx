import type { ReactNode } from 'react';
import { auth } from '@/app/_server/auth';
import { appContext } from '@/app/_server/context';
import { currentActor } from '@/app/_server/current-actor';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { previewLink } from '@/lib/identity';
import { hashToken } from '@/lib/platform/encryption';
import { PortalOpener, type LinkState } from './portal-opener';

async function stateOf(token: string, productId: string): Promise<LinkState> {
  const link = await previewLink(appContext(), token);
  // The path chooses who may frame this page, so it must be the link's own.
  if (link?.kind === 'portal' && link.productId === productId) return 'unused';

  // A host page that shows its frame anew, as after Back, asks for the same link again.
  const isOwn = (await auth())?.portal?.tokenHash === hashToken(token);
  return isOwn && (await currentActor()) !== null ? 'open' : 'spent';
}

/** Fetching it uses nothing up, as previews and scanners fetch links too. Its script does. */
export default async function PortalLinkPage(
  props: QueryProps & { params: Promise<{ product: string }> },
): Promise<ReactNode> {
  const { token = '', locale, theme } = await queryOf(props);
  const state = await stateOf(token, (await props.params).product);
  return <PortalOpener token={token} state={state} locale={locale} theme={theme} />;
}
