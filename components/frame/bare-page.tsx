import type { ReactNode } from 'react';
import { BrandLinks } from './brand-links';
import { Logo } from './logo';

/** A page without navigation, such as for signing in or for an error. */
export function BarePage({ children }: { children: ReactNode }): ReactNode {
  return (
    <main className="mx-auto flex max-w-md flex-col items-center gap-6 px-4 pt-[14dvh] pb-10 framed:pt-10">
      <div className="flex max-w-full framed:hidden">
        <Logo />
      </div>
      {children}
      <BrandLinks />
    </main>
  );
}
