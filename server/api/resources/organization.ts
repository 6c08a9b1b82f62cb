import { z } from 'zod';
import type { OrganizationView } from '@/lib/organizations';
import { time } from './common';

export const organizationResource = z
  .object({
    id: z.string().describe('Your own id for this customer.'),
    uid: z.string().optional().describe("A second id, if it was given one through Svix's API."),
    name: z.string(),
    plan: z.string(),
    created_at: time,
  })
  .meta({ id: 'Organization' });

export function toOrganization(view: OrganizationView): z.infer<typeof organizationResource> {
  return {
    id: view.externalId,
    uid: view.uid,
    name: view.name,
    plan: view.plan,
    created_at: view.createdAt.toISOString(),
  };
}
