'use client';

import { clsx } from 'clsx';
import {
  Activity,
  BellRing,
  Building2,
  Gauge,
  KeyRound,
  ScrollText,
  Send,
  ShieldCheck,
  Users,
  Webhook,
} from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import type { NavLink } from './nav-model';

const icons = {
  overview: Gauge,
  setup: Webhook,
  events: Activity,
  deliveries: Send,
  people: Users,
  audit: ScrollText,
  organizations: Building2,
  alerts: BellRing,
  keys: KeyRound,
  staff: ShieldCheck,
};

function leadsHere(link: NavLink, pathname: string): boolean {
  const [path] = link.href.split('?');
  // An endpoint's figures are reached from its card in Set-up.
  if (link.icon === 'setup' && pathname.startsWith('/endpoints/')) return true;
  return pathname === path || pathname.startsWith(`${path}/`);
}

export function NavLinks({ links }: { links: NavLink[] }): ReactNode {
  const pathname = usePathname();
  return (
    <ul className="space-y-0.5">
      {links.map((link) => {
        const Icon = icons[link.icon];
        const isCurrent = leadsHere(link, pathname);
        return (
          <li key={link.href}>
            <Link
              href={link.href}
              prefetch={false}
              aria-current={isCurrent ? 'page' : undefined}
              className={clsx(
                'flex h-9 items-center gap-2.5 rounded-lg px-2.5 font-medium transition-colors',
                isCurrent
                  ? 'bg-accent-soft text-accent-ink'
                  : 'text-muted hover:bg-subtle hover:text-ink',
              )}
            >
              <Icon />
              <span className="truncate">{link.label}</span>
            </Link>
          </li>
        );
      })}
    </ul>
  );
}

export function NavTabs({ label, links }: { label: string; links: NavLink[] }): ReactNode {
  const pathname = usePathname();
  return (
    <nav aria-label={label} className="flex gap-3.5 sm:gap-5 overflow-x-auto">
      {links.map((link) => (
        <Link
          key={link.href}
          href={link.href}
          prefetch={false}
          aria-current={leadsHere(link, pathname) ? 'page' : undefined}
          className="border-b-2 border-transparent py-2.5 font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-[current]:border-accent aria-[current]:text-ink"
        >
          {link.label}
        </Link>
      ))}
    </nav>
  );
}
