import { describe, expect, it } from 'vitest';
import {
  startDraft,
  toInput,
  withUrl,
} from '@/app/(dashboard)/orgs/[product]/[org]/setup/_form/draft';
import { productOffer } from '@/app/(dashboard)/orgs/[product]/[org]/setup/product-offer';
import { readSettings } from '@/lib/config';
import { loadProducts } from '@/lib/catalog/load-products';

const korzen = productOffer(loadProducts(readSettings({}).productsDir).get('korzen')!, 'en');
const blank = startDraft(korzen, null);

describe('the endpoint form', () => {
  it.each([
    ['', null],
    [' 600 ', 600],
    ['1,200', 1200],
    ['1.200', 1200],
    ['1\u202f200', 1200],
    ['1.5', '1.5'],
    ['-5', '-5'],
  ])('reads the rate limit "%s" as %s', (rateLimit, rate) => {
    expect(toInput(korzen, { ...blank, rateLimit })).toMatchObject({ rate_limit_per_minute: rate });
  });

  it('leaves out a header row that was left empty', () => {
    const headers = [
      { key: 1, name: ' X-Key ', value: 'a' },
      { key: 2, name: '', value: ' ' },
    ];
    expect(toInput(korzen, { ...blank, headers })).toHaveProperty('headers', { 'X-Key': 'a' });
  });

  it('keeps a chosen format while the URL suggests nothing new', () => {
    const chosen = { ...blank, url: 'https://chat.acme.example/hook', format: 'slack' as const };
    const formatAfter = (url: string) => ({ ...chosen, ...withUrl(chosen, url) }).format;

    expect(formatAfter('https://chat.acme.example/hooks')).toBe('slack');
    expect(formatAfter('https://discord.com/api/webhooks/1/token')).toBe('discord');
  });
});
