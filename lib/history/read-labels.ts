import type { EndpointLabel, OrganizationLabel } from './history';
import type { Queryable, Row } from '@/lib/platform/database/database';

type LabelledEndpoint = Row.Endpoint & { organization: Row.Organization; lane: Row.Lane | null };

export function toOrganizationLabel(organization: OrganizationLabel): OrganizationLabel {
  const { productId, externalId, name } = organization;
  return { productId, externalId, name };
}

function statusOf(endpoint: LabelledEndpoint): EndpointLabel['status'] {
  if (endpoint.deletedAt !== null) return 'deleted';
  if (endpoint.pausedAt !== null) return 'paused';
  return endpoint.lane?.failingSince ? 'failing' : 'active';
}

export function toEndpointLabel(endpoint: LabelledEndpoint): EndpointLabel {
  return {
    id: endpoint.id,
    externalId: endpoint.externalId,
    description: endpoint.description,
    origin: endpoint.urlOrigin,
    mode: endpoint.mode,
    format: endpoint.format,
    eventTypes: endpoint.eventTypes,
    environment: endpoint.environment,
    status: statusOf(endpoint),
    organization: toOrganizationLabel(endpoint.organization),
  };
}

/** What `toEndpointLabel` needs of a Prisma query. */
export const labelRelations = { organization: true, lane: true } as const;

export async function readEndpointLabels(
  db: Queryable,
  ids: readonly string[],
): Promise<Map<string, EndpointLabel>> {
  if (ids.length === 0) return new Map();
  const endpoints = await db.endpoint.findMany({
    where: { id: { in: [...new Set(ids)] } },
    include: labelRelations,
  });
  return new Map(endpoints.map((endpoint) => [endpoint.id, toEndpointLabel(endpoint)]));
}
