// Makes a row to import of each endpoint of an application, and names what the row cannot hold.
import { z } from 'zod';
import { STANDARD_SECRET_PREFIX, type Product } from '@/lib/catalog';
import { MAX_RATE_PER_MINUTE } from '@/lib/endpoints';
import { either, SECONDS_A_MINUTE, toSettings } from '../fields';
import type { Report } from './report';
import type { Source } from './source';

const texts = z.array(z.string()).nullish();

const endpointOut = z.object({
  id: z.string(),
  uid: z.string().nullish(),
  url: z.string(),
  description: z.string().nullish(),
  disabled: z.boolean().nullish(),
  channels: texts,
  metadata: z.unknown().optional(),
  eventTypes: texts,
  filterTypes: texts,
  throttleRate: z.number().nullish(),
  rateLimit: z.number().nullish(),
});

const secretOut = z.object({ key: z.string() });
const headersOut = z.object({ headers: z.record(z.string(), z.string()), sensitive: texts });
const transformationOut = z.object({ enabled: z.boolean().nullish(), code: z.string().nullish() });

/** What a server answers that has no transformations, or not for this account. */
const NO_TRANSFORMATION = [402, 403, 404, 501];

export interface EndpointRow {
  subject: string;
  members: object;
  paused: boolean;
}

interface Reading {
  source: Source;
  product: Product;
  report: Report;
}

async function readEndpoint(
  { source, product, report }: Reading,
  path: string,
  subject: string,
  endpoint: z.output<typeof endpointOut>,
): Promise<EndpointRow | null> {
  const secret = await source.read(`${path}/secret`, secretOut);
  const custom = await source.read(`${path}/headers`, headersOut);
  const transformation = await source.read(
    `${path}/transformation`,
    transformationOut,
    NO_TRANSFORMATION,
  );
  const refuse = (message: string): null => {
    report.refuse(subject, message);
    return null;
  };
  if (secret === null || custom === null)
    return refuse('Svix gave no secret or headers for it. It may just have been deleted.');
  if (!secret.key.startsWith(STANDARD_SECRET_PREFIX)) {
    return refuse('its key is not a whsec_ secret. Postbode does not sign with Ed25519.');
  }

  const chosen = either(endpoint.eventTypes, endpoint.filterTypes) ?? [];
  const known = chosen.filter((type) => product.eventTypes.has(type));
  const lost = chosen.filter((type) => !known.includes(type)).join(', ');
  // With no types left, it would get all of them.
  if (lost && known.length === 0)
    return refuse(`takes only types that are archived or missing here: ${lost}.`);
  if (lost)
    report.note(
      subject,
      `no longer takes these types, which are archived or missing here: ${lost}.`,
    );

  if (custom.sensitive?.length) {
    report.note(
      subject,
      `Svix does not reveal these headers, so set them yourself: ${custom.sensitive.join(', ')}.`,
    );
  }
  const isTransformed = Boolean(transformation?.enabled && transformation.code);
  if (isTransformed) {
    report.note(
      subject,
      'its transformation is not copied. It is imported as paused, as its receiver expects other requests.',
    );
  }
  const rate = either(endpoint.throttleRate, endpoint.rateLimit) ?? 0;
  if (rate * SECONDS_A_MINUTE > MAX_RATE_PER_MINUTE) {
    report.note(
      subject,
      `its rate is lowered to ${MAX_RATE_PER_MINUTE / SECONDS_A_MINUTE} a second.`,
    );
  }

  // A setting that is left out would stay as an earlier import brought it in.
  const settings = toSettings({
    url: endpoint.url,
    uid: endpoint.uid ?? endpoint.id,
    description: endpoint.description ?? null,
    channels: endpoint.channels ?? null,
    metadata: endpoint.metadata ?? null,
    eventTypes: known.length > 0 ? known : null,
    throttleRate: rate || null,
  });
  const members = { ...settings, mode: 'event', secret: secret.key, headers: custom.headers };
  return { subject, members, paused: Boolean(endpoint.disabled) || isTransformed };
}

export async function readEndpoints(
  reading: Reading,
  applicationId: string,
  applicationSubject: string,
): Promise<EndpointRow[]> {
  const path = `/app/${encodeURIComponent(applicationId)}/endpoint`;
  const rows: EndpointRow[] = [];
  const options = { query: { order: 'ascending' }, absent: [404] };
  for await (const page of reading.source.pages(path, endpointOut, options)) {
    for (const endpoint of page) {
      const subject = `${applicationSubject}, endpoint ${endpoint.uid ?? endpoint.id}`;
      const ownPath = `${path}/${encodeURIComponent(endpoint.id)}`;
      const row = await readEndpoint(reading, ownPath, subject, endpoint);
      if (row !== null) rows.push(row);
    }
  }
  return rows;
}
