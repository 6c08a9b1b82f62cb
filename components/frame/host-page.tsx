// Life inside a frame of the vendor's own page, the host.
'use client';

import { createContext, use, useEffect, useSyncExternalStore, type ReactNode } from 'react';

/** Below an open dialog, in pixels. */
const DIALOG_MARGIN = 32;

type HostMessage = { type: 'postbode:height'; height: number } | { type: 'postbode:expired' };

const FramedContext = createContext(false);

export function useIsFramed(): boolean {
  return use(FramedContext);
}

/** The browser lets only the product's `embedOrigins` be the parent, so no target is named. */
function tellHost(message: HostMessage): void {
  if (window.parent !== window) window.parent.postMessage(message, '*');
}

/** Tells the host, if there is one, that it needs a new portal link. */
export function ExpirySignal(): ReactNode {
  useEffect(() => tellHost({ type: 'postbode:expired' }), []);
  return null;
}

function openDialog(): HTMLDialogElement | null {
  return document.querySelector('dialog:modal');
}

function neededHeight(): number {
  const dialog = openDialog();
  const dialogEnd = dialog ? dialog.offsetTop + dialog.scrollHeight + DIALOG_MARGIN : 0;
  return Math.ceil(Math.max(document.body.getBoundingClientRect().height, dialogEnd));
}

function reportHeight(): () => void {
  let reported = 0;
  function report(): void {
    const height = neededHeight();
    if (height !== reported) tellHost({ type: 'postbode:height', height });
    reported = height;
  }

  const sizes = new ResizeObserver(report);
  sizes.observe(document.body);
  // A dialog lies over the page, and changes no size of it.
  const changes = new MutationObserver(report);
  changes.observe(document.body, { subtree: true, childList: true, attributeFilter: ['open'] });
  return () => {
    sizes.disconnect();
    changes.disconnect();
  };
}

/**
 * A frame as high as its content scrolls with the host, and its top may be far out of sight.
 * Dialogs and toasts show at `--visible-top` instead. The host's scrolling cannot be heard from
 * here, so it is measured at whatever comes before a press.
 */
function trackVisibleTop(): () => void {
  const root = document.documentElement;
  const observer = new IntersectionObserver(([entry]) => {
    observer.disconnect();
    root.style.setProperty('--visible-top', `${Math.round(entry?.intersectionRect.top ?? 0)}px`);
  });
  function measure(): void {
    if (openDialog() === null) observer.observe(root);
  }

  const listening = new AbortController();
  for (const type of ['pointerover', 'pointerdown', 'focusin', 'keydown']) {
    document.addEventListener(type, measure, { signal: listening.signal });
  }
  return () => {
    listening.abort();
    observer.disconnect();
  };
}

function FrameWatch(): ReactNode {
  useEffect(reportHeight, []);
  useEffect(trackVisibleTop, []);
  // The `framed:` styles look for this.
  return <div data-framed hidden />;
}

const subscribeToNothing = () => (): void => undefined;

/** `isForFrame` is the server's word, which only the request for a whole page can give it. */
export function HostPage(props: { isForFrame: boolean; children: ReactNode }): ReactNode {
  const isFramed = useSyncExternalStore(
    subscribeToNothing,
    () => window.parent !== window,
    () => props.isForFrame,
  );
  return (
    <FramedContext value={isFramed}>
      {isFramed && <FrameWatch />}
      {props.children}
    </FramedContext>
  );
}
