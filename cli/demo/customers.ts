// The sample customers of a product, each with a story. All of it follows from the product file.
import type { Product } from '@/lib/catalog';
import type { EndpointMode, Environment } from '@/lib/values/vocabulary';
import { sampleFilter, sampleTypes } from './sample-events';

/** What becomes of an endpoint: see `incidents.ts`. */
export type Story =
  'healthy' | 'flaky' | 'paused' | 'failing' | 'recovered' | 'deleted' | 'over_quota';

export interface SampleEndpoint {
  story: Story;
  path: string;
  /** Its receiver wants an OAuth token. */
  usesOAuth?: boolean;
  settings: {
    mode: EndpointMode;
    environment?: Environment;
    format?: 'slack';
    event_types?: string[];
    channels?: string[];
    filter?: object | null;
    summary_minutes?: number;
    headers?: Record<string, string>;
    description?: string;
    external_id?: string;
    metadata?: Record<string, string>;
  };
}

export interface SampleCustomer {
  id: string;
  name: string;
  plan: string;
  /** How much it publishes, compared with the others. */
  weight: number;
  endpoints: SampleEndpoint[];
}

/** A customer of every product, so that one owner's link shows them all. */
const SHOWCASE = 'Harbourlight Travel';

export const showcaseOwner = `owner@${idOf(SHOWCASE)}.example`;

const otherNames = [
  ['Quillfeather Books', 'Tarnwick Tickets', 'Oakhollow Outfitters', 'Pebblemint Games'],
  ['Lumenfold Studios', 'Brindlewave Audio', 'Veldkamp & Zonen', 'Saltmarrow Press'],
];

function idOf(name: string): string {
  return name.toLowerCase().replace(/\W+/g, '-');
}

/** The smallest limit first. */
function plansBySize(product: Product): string[] {
  const size = (plan: string): number => product.plans.get(plan) ?? Number.MAX_SAFE_INTEGER;
  return [...product.plans.keys()].sort((first, second) => size(first) - size(second));
}

function showcaseEndpoints(product: Product, mode: EndpointMode): SampleEndpoint[] {
  const headers = { 'X-Gateway-Key': 'sample' };
  const notes = {
    description: 'Booking system',
    external_id: 'hook-1042',
    metadata: { team: 'platform', region: 'eu-west' },
  };
  const lastType = sampleTypes(product).slice(-1);
  const endpoints: SampleEndpoint[] = [
    {
      story: 'paused',
      path: '/warehouse/ingest',
      settings: { mode, description: 'Data warehouse' },
    },
    {
      story: 'healthy',
      path: '/europe',
      usesOAuth: true,
      settings: {
        mode,
        description: 'European desk',
        channels: ['europe'],
        filter: sampleFilter(product),
      },
    },
    { story: 'flaky', path: '/alerts', settings: { mode, event_types: lastType } },
    { story: 'healthy', path: `/webhooks/${product.id}`, settings: { mode, headers, ...notes } },
  ];
  if (product.modes.includes('summary')) {
    const summary_minutes = Math.max(...product.summaryMinutes);
    const settings = { mode: 'summary', format: 'slack', summary_minutes } as const;
    endpoints.unshift({ story: 'healthy', path: '/chat/operations', settings });
  }
  if (product.environments.includes('test')) {
    const settings = { mode, environment: 'test' } as const;
    endpoints.unshift({ story: 'healthy', path: '/staging/webhooks', settings });
  }
  return endpoints;
}

/** `position` is the product's among the installation's, by which it gets names of its own. */
export function sampleCustomers(product: Product, position: number): SampleCustomer[] {
  const mode =
    product.modes.find((offered) => offered === 'event' || offered === 'batch') ?? 'summary';
  const plans = plansBySize(product);
  const [smallest = '', modest = smallest] = plans;
  const largest = plans.at(-1) ?? smallest;
  const names = otherNames[position % otherNames.length] ?? [];

  const withStories = (...stories: Story[]): SampleEndpoint[] =>
    stories.map((story) => {
      const path = story === 'deleted' ? '/v1/webhooks' : '/webhooks';
      return { story, path, settings: { mode } };
    });

  const customers = [
    { plan: modest, weight: 4, endpoints: showcaseEndpoints(product, mode) },
    { plan: largest, weight: 3, endpoints: withStories('deleted', 'recovered') },
    { plan: modest, weight: 1, endpoints: withStories('failing') },
    { plan: smallest, weight: 1, endpoints: withStories('over_quota') },
    { plan: smallest, weight: 0.3, endpoints: [] },
  ];
  return customers.map((customer, index) => {
    const name = [SHOWCASE, ...names][index] ?? SHOWCASE;
    return { ...customer, id: idOf(name), name };
  });
}
