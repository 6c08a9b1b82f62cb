import { createContext, use } from 'react';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import type { EndpointView, Setup } from '@/lib/endpoints';
import type { ProductOffer } from './product-offer';

interface SetupFacts extends Setup {
  organization: OrganizationRef;
  product: ProductOffer;
  /** Names the endpoint that has a dialog open, so that the page can say so if it is deleted. */
  setInHand: (endpoint: Pick<EndpointView, 'id' | 'origin'> | null) => void;
}

export const SetupContext = createContext<SetupFacts | null>(null);

export function useSetup(): SetupFacts {
  const facts = use(SetupContext);
  if (facts === null) throw new Error('useSetup works only inside LiveSetup.');
  return facts;
}
