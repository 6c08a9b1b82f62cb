// Whose name, icon and colours a page wears. Only staff see our own.
import { createHash } from 'node:crypto';
import { cookies } from 'next/headers';
import { cache } from 'react';
import type { PageBrand } from '@/components/frame/brand-context';
import { preferenceCookies } from '@/components/frame/preferences';
import type { Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { previewLink, productOfPerson } from '@/lib/identity';
import { DEFAULT_COLOR, paletteOf } from '@/lib/values/palette';
import { productNamedIn } from '@/lib/values/paths';
import { auth } from './auth';
import { appContext } from './context';
import { currentActor } from './current-actor';
import { requestedPage } from './current-preferences';

function tileIcon(color: string, draw: (ink: string) => string): string {
  const palette = paletteOf(color, 'light');
  const tile = `<rect width="32" height="32" rx="8" fill="${palette['accent-fill']}"/>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">${tile}${draw(palette['on-accent'])}</svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

const envelopeIcon = tileIcon(
  DEFAULT_COLOR,
  (ink) =>
    `<g fill="none" stroke="${ink}" stroke-width="2" stroke-linecap="round" stroke-linejoin="round">` +
    '<rect x="7" y="9.5" width="18" height="13" rx="2.5"/><path d="m8 11.5 8 5.5 8-5.5"/></g>',
);

function initialIcon(name: string, color = DEFAULT_COLOR): string {
  const initial = /[\p{L}\p{N}]/u.exec(name)?.[0].toUpperCase() ?? '';
  const font = 'font-family="system-ui,sans-serif" font-size="19" font-weight="700"';
  return tileIcon(
    color,
    (ink) => `<text x="16" y="22.75" text-anchor="middle" ${font} fill="${ink}">${initial}</text>`,
  );
}

function iconOf({ id, name, brand: { logo, color } }: Product): string {
  if (logo === undefined) return initialIcon(name, color);
  if (!logo.startsWith('data:')) return logo;
  return `/brand/logos/${id}?v=${createHash('sha256').update(logo).digest('hex').slice(0, 12)}`;
}

function brandOf(product: Product): PageBrand {
  const { logo, color, homeUrl, supportUrl } = product.brand;
  const icon = iconOf(product);
  const { id: productId, name } = product;
  return { productId, name, icon, hasLogo: logo !== undefined, color, homeUrl, supportUrl };
}

const staffBrand: PageBrand = { name: 'Postbode', icon: envelopeIcon };
/** For a stranger who may be a customer of any of several products. */
const plainBrand: PageBrand = { name: 'Webhooks', icon: initialIcon('Webhooks') };

type Wishes = (string | undefined)[];

function strangersBrand({ products }: Context, wishes: Wishes): PageBrand {
  const candidates = products.size === 1 ? [...products.keys()] : wishes;
  const product = candidates.map((id) => products.get(id ?? '')).find(Boolean);
  return product === undefined ? plainBrand : brandOf(product);
}

/** Null if the request is nobody's that we know. A sign-in link is of whom it would let in. */
async function personsBrand(ctx: Context, wishes: Wishes): Promise<PageBrand | null> {
  const { path, query } = await requestedPage();
  const token = path === '/sign-in/link' ? query.get('token') : null;
  const link = token === null ? null : await previewLink(ctx, token);
  const person = link ?? (await currentActor());
  if (person === null || 'productId' in person) return null;
  if (person.kind === 'first_operator') return staffBrand;

  const product = await productOfPerson(ctx, person, wishes);
  return product === null ? staffBrand : brandOf(product);
}

export const currentBrand = cache(async (): Promise<PageBrand> => {
  // Reading the request first keeps the build, which has no context, from rendering further.
  const { path, query } = await requestedPage();
  const ctx = appContext();
  const named = productNamedIn(`${path}?${query.toString()}`);
  const isProductsOwnPage = /^\/(catalog|sign-in\/portal)\//.test(path);
  if (isProductsOwnPage) return strangersBrand(ctx, [named]);

  const portal = (await auth())?.portal;
  const lastVisited = (await cookies()).get(preferenceCookies.organization)?.value.split('/')[0];
  const wishes = [named, productNamedIn(query.get('next')), portal?.productId, lastVisited];
  // The page that says that the database is away needs a brand too.
  const ofPerson = await personsBrand(ctx, wishes).catch(() => null);
  const brand = ofPerson ?? strangersBrand(ctx, wishes);

  const returnUrl = portal?.productId === brand.productId ? portal?.returnUrl : null;
  return { ...brand, homeUrl: returnUrl ?? brand.homeUrl };
});
