'use client';

import { createContext, use } from 'react';

/** What a page shows of the product that it belongs to. */
export interface PageBrand {
  /** Absent for staff, and where the product is not known. */
  productId?: string;
  name: string;
  /** The URL of the logo or, without one, of a tile with the name's first letter. */
  icon: string;
  hasLogo?: boolean;
  color?: string;
  /** A portal link's `return_url` goes before the product's own. */
  homeUrl?: string;
  supportUrl?: string;
}

export const BrandContext = createContext<PageBrand | null>(null);

export function useBrand(): PageBrand {
  const brand = use(BrandContext);
  if (brand === null) throw new Error('The root layout gives every page a brand.');
  return brand;
}
