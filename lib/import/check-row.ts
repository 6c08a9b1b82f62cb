// The checks on a row that need no database. They are those of the API.
import { z } from 'zod';
import type { Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { checkNewEndpoint, createEndpointInput, type EndpointSettings } from '@/lib/endpoints';
import { putOrganizationInput, refuseUnknownPlan } from '@/lib/organizations';
import { parseInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import { isOrganizationId, ORGANIZATION_ID_RULE, type Environment } from '@/lib/values/vocabulary';
import { readMembers } from './members';

const rowInput = z.strictObject({
  organization: z.string().refine(isOrganizationId, ORGANIZATION_ID_RULE),
  ...putOrganizationInput.partial().shape,
  ...createEndpointInput.shape,
});

const CREDENTIALS = /^(https?:\/\/)([^/?#]*)@/i;

export interface Target {
  product: Product;
  environment: Environment;
}

export interface CheckedRow {
  line: number;
  organization: { id: string; name?: string; plan?: string; owners: string[] };
  /** With the defaults for what the row leaves out. */
  settings: EndpointSettings;
  /** The settings that the row has. */
  given: (keyof EndpointSettings)[];
  paused?: boolean;
}

/** The bytes that a client sends for a part of a URL. A `%` that escapes nothing stands for itself. */
function percentDecode(text: string): Buffer {
  const bytes = Buffer.from(text)
    .toString('latin1')
    .replace(/%([0-9a-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  return Buffer.from(bytes, 'latin1');
}

/** A URL is shown to owners, and a header's value to nobody. The receiver gets the same either way. */
function moveCredentialsToHeader(wanted: z.output<typeof createEndpointInput>): typeof wanted {
  if (!wanted.url) return wanted;
  const [, , credentials] = CREDENTIALS.exec(wanted.url) ?? [];
  if (credentials === undefined) return wanted;

  const url = wanted.url.replace(CREDENTIALS, '$1');
  if (credentials === '') return { ...wanted, url };
  if (Object.keys(wanted.headers ?? {}).some((name) => /^authorization$/i.test(name.trim()))) {
    const message = 'has a user name, and the row has an Authorization header. Keep one of them.';
    throw new Refusal('invalid_url', message, { field: 'url' });
  }
  const pair = percentDecode(credentials.includes(':') ? credentials : `${credentials}:`);
  const headers = { ...wanted.headers, Authorization: `Basic ${pair.toString('base64')}` };
  return { ...wanted, url, headers };
}

export function checkRow(
  ctx: Context,
  { product, environment }: Target,
  line: number,
  members: Record<string, unknown>,
): CheckedRow {
  const parsed = parseInput(rowInput, readMembers(members));
  const { organization: id, name, plan, owners, ...endpoint } = parsed;
  if (plan !== undefined) refuseUnknownPlan(product, plan);

  const wanted = moveCredentialsToHeader(endpoint);
  // It gets JSON today. A URL that suggests a chat service may well lead to a flow that reads that.
  const asJson = { format: 'json' as const, ...wanted };
  return {
    line,
    organization: { id, name, plan, owners: owners ?? [] },
    settings: checkNewEndpoint(ctx, product, [environment], asJson, { mayBeOld: true }),
    given: Object.keys(wanted) as CheckedRow['given'],
  };
}
