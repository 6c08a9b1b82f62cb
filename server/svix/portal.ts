import { z } from 'zod';
import { createPortalLink, endPortalToken } from '@/lib/identity';
import { emailInput } from '@/lib/values/email';
import { Refusal } from '@/lib/values/refusal';
import { DAY, SECOND } from '@/lib/values/time';
import { jsonAnswer, noContent, type Answer } from '../http/answer';
import { bearerToken } from '../http/request';
import { addMissingApplication, applicationIn, findApplication } from './applications';
import { applicationOf, readBody, unlessMissing, type Call, type Operation } from './call';

const LONGEST_ACCESS_SECONDS = (7 * DAY) / SECOND;
/** The portal and the audit log name a visitor by an address, which Svix's call does not have. */
const NO_ADDRESS = 'visitor@portal.invalid';

const accessIn = z.object({
  application: applicationIn.nullish(),
  expiry: z.int().min(1).max(LONGEST_ACCESS_SECONDS).nullish(),
  readOnly: z.boolean().nullish(),
  capabilities: z.array(z.string()).nullish(),
  sessionId: z.string().nullish(),
});

export const portalOperations: Operation[] = [
  {
    method: 'POST',
    path: '/auth/app-portal-access/:app',
    permission: 'make_portal_links',
    async handle(call: Call): Promise<Answer> {
      const { application, expiry, readOnly, capabilities, sessionId } = await readBody(
        call,
        accessIn,
      );
      if (application && (await unlessMissing(findApplication(call))) === null) {
        await addMissingApplication(call, application);
      }
      const mayManage = !readOnly && (capabilities?.includes('ManageEndpoint') ?? true);
      const holder = {
        email: emailInput.safeParse(sessionId).data ?? NO_ADDRESS,
        role: mayManage ? 'owner' : 'member',
      };
      const accessMs = (expiry ?? LONGEST_ACCESS_SECONDS) * SECOND;
      return jsonAnswer(
        200,
        await createPortalLink(call.ctx, call.actor, applicationOf(call), holder, { accessMs }),
      );
    },
  },
  {
    method: 'POST',
    path: '/auth/logout',
    permission: 'read',
    async handle({ ctx, actor, request }: Call): Promise<Answer> {
      if (actor.kind !== 'portal') {
        throw new Refusal('forbidden', 'Only the token of a portal link can be logged out.');
      }
      await endPortalToken(ctx, bearerToken(request) ?? '');
      return noContent;
    },
  },
];
