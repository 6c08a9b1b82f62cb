'use client';

import { MenuIcon, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { usePathname, useRouter, useSearchParams } from 'next/navigation';
import { useEffect, useState, type MouseEvent, type ReactNode } from 'react';
import type { ReadHandler } from '@/components/data/read-format';
import { REFRESH_MS, useRead } from '@/components/data/use-read';
import { Button, buttonClass } from '@/components/ui/button';
import { Modal } from '@/components/ui/modal';
import { BarePage } from './bare-page';
import { useBrand } from './brand-context';
import { EmbeddedFrame } from './embedded-frame';
import { FrameContext } from './frame-context';
import { useIsFramed } from './host-page';
import type { Navigation } from './nav-model';
import { PortalEnded } from './portal-ended';
import { SearchBox } from './search-box';
import { Sidebar } from './sidebar';
import { useCurrentOrganization } from './use-current-organization';

function Drawer({ children }: { children: ReactNode }): ReactNode {
  const t = useTranslations();
  const [open, setOpen] = useState(false);

  function closeOnLeaving({ target, currentTarget }: MouseEvent): void {
    const isLink = target instanceof Element && target.closest('a, [role=menuitemradio]') !== null;
    if (isLink || target === currentTarget) setOpen(false);
  }

  return (
    <div className="lg:hidden">
      <Button
        variant="ghost"
        size="icon"
        aria-label={t('frame.menu')}
        onClick={() => setOpen(true)}
      >
        <MenuIcon className="size-5" />
      </Button>
      {open && (
        <Modal
          aria-label={t('frame.menu')}
          onClose={() => setOpen(false)}
          onClick={closeOnLeaving}
          className="h-dvh max-h-none w-72 border-r bg-surface text-ink backdrop:bg-backdrop"
        >
          {children}
          <Button
            variant="ghost"
            size="icon"
            aria-label={t('common.close')}
            className="absolute top-3 right-3"
            onClick={() => setOpen(false)}
          >
            <X />
          </Button>
        </Modal>
      )}
    </div>
  );
}

/**
 * Next keeps a layout from page to page, while a role may have changed, or another tab may have
 * signed in as someone else. So each click, and each return to the tab, asks who is looking.
 */
function useCurrentViewer(rendered: string, isFramed: boolean): void {
  const router = useRouter();
  const page = `${usePathname()}?${useSearchParams().toString()}`;
  const { data: viewer = rendered, refetch } = useRead<ReadHandler<string>>('/api/reads/viewer', {
    // A host page hears of the session's end though nobody clicks.
    refetchInterval: isFramed && REFRESH_MS,
  });

  useEffect(() => void refetch(), [page, refetch]);
  useEffect(() => {
    if (viewer !== rendered) router.refresh();
  }, [viewer, rendered, router]);
}

/** The root layout stays too, when a customer of two products turns to the other. */
function useBrandOf(productId: string | undefined): void {
  const router = useRouter();
  const isStale = productId !== useBrand().productId;
  useEffect(() => {
    if (isStale) router.refresh();
  }, [isStale, productId, router]);
}

interface FrameProps {
  navigation: Navigation;
  /** A stamp of whom the frame was made for. */
  viewer: string;
  isPortal: boolean;
  account: ReactNode;
  children: ReactNode;
}

/** What stands around every page of someone who is signed in. */
export function Frame({ navigation, viewer, isPortal, account, children }: FrameProps): ReactNode {
  const t = useTranslations('frame');
  const isFramed = useIsFramed();
  useCurrentViewer(viewer, isFramed);
  const [current, showOrganization] = useCurrentOrganization(navigation);
  useBrandOf(current?.productId);
  const page = (
    <FrameContext value={{ productNames: navigation.productNames, showOrganization }}>
      {children}
    </FrameContext>
  );

  // A frame on our own site shares its cookie with other tabs, where a user may have signed in.
  if (isFramed && !isPortal)
    return (
      <BarePage>
        <PortalEnded what="session" />
      </BarePage>
    );
  if (isFramed) return <EmbeddedFrame links={current?.links ?? []}>{page}</EmbeddedFrame>;

  const sidebar = <Sidebar navigation={navigation} current={current} />;
  return (
    <div className="lg:pl-60">
      <a
        href="#content"
        className={buttonClass({
          className: 'fixed top-2.5 left-3 z-50 not-focus:-translate-y-20',
        })}
      >
        {t('skipToContent')}
      </a>
      <div className="fixed inset-y-0 left-0 z-30 w-60 overflow-y-auto border-r bg-surface max-lg:hidden">
        {sidebar}
      </div>
      <header className="sticky top-0 z-20 border-b bg-canvas">
        <div className="mx-auto flex h-14 max-w-6xl items-center gap-3 px-4 sm:px-8">
          <Drawer>{sidebar}</Drawer>
          <SearchBox />
          <div className="ml-auto flex">{account}</div>
        </div>
      </header>
      <main
        id="content"
        className="mx-auto flex max-w-6xl flex-col gap-6 px-4 pt-6 pb-16 sm:px-8 sm:pt-8"
      >
        {page}
      </main>
    </div>
  );
}
