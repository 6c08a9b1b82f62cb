'use client';

import type { ComponentProps, ReactNode } from 'react';
import { useIsFramed } from './host-page';

/**
 * For a URL that answers with an attachment. Chromium fetches a `download` link without the
 * partitioned cookie of its frame, and sends that cookie when the frame follows a plain link.
 */
export function DownloadLink(props: ComponentProps<'a'>): ReactNode {
  return <a download={!useIsFramed()} {...props} />;
}
