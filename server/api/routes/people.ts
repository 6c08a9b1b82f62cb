import { z } from 'zod';
import { createPortalLink, portalLinkInput, removeMember } from '@/lib/identity';
import { jsonAnswer, noContent, type Answer } from '../../http/answer';
import { readJson } from '../../http/request';
import { organizationOf, type Call, type RouteGroup } from '../route';

export const peopleRoutes: RouteGroup = {
  name: 'People',
  description: "Who gets into an organization's dashboard.",
  routes: [
    {
      operationId: 'createPortalLink',
      method: 'POST',
      path: '/organizations/{org}/portal-links',
      summary: 'Make a portal link',
      description:
        'Redirect your signed-in customer to it, or show it in a frame on one of the product’s ' +
        '`embedOrigins`. It works once, and opens this organization alone, in this role. ' +
        'The address is a label for the audit log.',
      permission: 'make_portal_links',
      body: { schema: portalLinkInput, example: { email: 'owner@example.com', role: 'owner' } },
      answers: { 201: z.object({ url: z.url() }) },
      async handle(call: Call): Promise<Answer> {
        const input = await readJson(call.request);
        const { url } = await createPortalLink(call.ctx, call.actor, organizationOf(call), input);
        return jsonAnswer(201, { url });
      },
    },
    {
      operationId: 'removeMember',
      method: 'DELETE',
      path: '/organizations/{org}/members/{email}',
      summary: 'Remove a member',
      description:
        'The person loses access at once. The last owner cannot be removed. This also ends the portal ' +
        'sessions and links of this e-mail address in the organization, even if the person is not a member.',
      permission: 'manage_members',
      answers: { 204: null },
      refusals: ['last_owner'],
      async handle(call: Call): Promise<Answer> {
        await removeMember(call.ctx, call.actor, organizationOf(call), call.params.email);
        return noContent;
      },
    },
  ],
};
