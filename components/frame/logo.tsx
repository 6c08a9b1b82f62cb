'use client';

import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { useBrand } from './brand-context';

export function Logo(): ReactNode {
  const { name, icon, hasLogo } = useBrand();
  return (
    <span className="inline-flex max-w-full min-w-0 items-center gap-2.5 text-[0.9375rem] font-semibold tracking-tight">
      {/* eslint-disable-next-line @next/next/no-img-element -- Next's image has an inline style, which the policy forbids. */}
      <img
        src={icon}
        alt=""
        className={clsx(
          'h-7 max-w-28 min-w-7 shrink-0 object-contain',
          hasLogo && 'rounded-md bg-behind-logo p-0.5',
        )}
      />
      <span className="truncate">{name}</span>
    </span>
  );
}
