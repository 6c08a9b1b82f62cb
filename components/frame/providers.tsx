'use client';

import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { useEffect, useState, type ReactNode } from 'react';
import { ToastProvider } from '@/components/ui/toast';
import { useViewerZone } from '@/components/ui/use-viewer-zone';
import { SECOND } from '@/lib/values/time';
import { BrandContext, type PageBrand } from './brand-context';
import { HostPage } from './host-page';
import { savePreference } from './preferences';

function createQueryClient(): QueryClient {
  // Nothing is kept once its page is left: on return, the server's data is the newer.
  return new QueryClient({
    defaultOptions: { queries: { staleTime: SECOND, gcTime: 0, retry: 1 } },
  });
}

interface ProvidersProps {
  brand: PageBrand;
  isForFrame: boolean;
  children: ReactNode;
}

export function Providers({ brand, isForFrame, children }: ProvidersProps): ReactNode {
  const [queryClient] = useState(createQueryClient);
  const zone = useViewerZone();

  useEffect(() => savePreference('timeZone', zone), [zone]);
  // Tells browser tests that the page now answers to clicks and keys.
  useEffect(() => document.body.setAttribute('data-hydrated', ''), []);

  return (
    <QueryClientProvider client={queryClient}>
      <BrandContext value={brand}>
        <HostPage isForFrame={isForFrame}>
          <ToastProvider>{children}</ToastProvider>
        </HostPage>
      </BrandContext>
    </QueryClientProvider>
  );
}
