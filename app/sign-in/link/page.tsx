import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { appContext } from '@/app/_server/context';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { previewLink, returnPath } from '@/lib/identity';
import { portalLinkPath } from '@/lib/values/paths';
import { withQuery } from '@/lib/values/with-query';
import { LinkForm } from './link-form';

/** Opening a link uses nothing up, as mail scanners open links too. Its button does. */
export default async function LinkPage(props: QueryProps): Promise<ReactNode> {
  const { token = '', next } = await queryOf(props);
  const preview = await previewLink(appContext(), token);
  if (preview?.kind === 'portal') redirect(withQuery(portalLinkPath(preview.productId), { token }));
  return <LinkForm token={token} preview={preview} next={returnPath(next)} />;
}
