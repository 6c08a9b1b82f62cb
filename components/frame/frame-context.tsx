'use client';

import { createContext, use, useEffect, type ReactNode } from 'react';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { organizationKey } from './nav-model';

interface FrameFacts {
  productNames: Record<string, string>;
  /** Takes an `organizationKey`. */
  showOrganization: (key: string) => void;
}

/** What the frame offers to the page inside it. */
export const FrameContext = createContext<FrameFacts | null>(null);

/** For a page whose URL does not say which organization the sidebar should show. */
export function useOrganizationInSidebar(organization: OrganizationRef): void {
  const show = use(FrameContext)?.showOrganization;
  const key = organizationKey(organization);
  useEffect(() => show?.(key), [show, key]);
}

/** Goes beneath an organization's name, which two products may share. */
export function ProductName({ id }: { id: string }): ReactNode {
  const name = use(FrameContext)?.productNames[id] ?? id;
  return <span className="block text-xs font-normal text-muted">{name}</span>;
}
