import { expect, test } from 'vitest';
import { listAuditEntries } from '@/lib/audit/list-audit-entries';
import { resendDelivery } from '@/lib/recovery/resend-delivery';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { pauseEndpoint, resumeEndpoint } from '@/lib/endpoints/control-sending';
import { rotateSecret } from '@/lib/endpoints/secrets';
import { sendTest } from '@/lib/endpoints/send-test';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { recoverEndpoint } from '@/lib/operations/recover/recover-endpoint';
import { messages } from '@/messages';
import { customer } from '../history/stories';
import { freshWorld, START } from '../support/world';

test('an owner reads each change to an endpoint, by whom, in words and without secrets', async () => {
  const world = await freshWorld();
  const { ctx } = world;
  const { organization, endpoint } = await customer(world, 'korzen');
  await customer(world, 'korzen');
  const owner = await world.person(organization.ownerEmail);
  const { id } = endpoint;

  await updateEndpoint(ctx, owner, id, { url: `${endpoint.receiver.origin}/private-path` });
  const { secret } = await rotateSecret(ctx, owner, id, {});
  await pauseEndpoint(ctx, owner, id);
  await world.publish(organization);
  await resumeEndpoint(ctx, owner, id);
  await recoverEndpoint(ctx, owner, id, { from: START.toISOString() });
  await world.work(2);
  await resendDelivery(ctx, owner, endpoint.bodies()[0].id);
  await sendTest(ctx, owner, id, {});
  await deleteEndpoint(ctx, owner, id);

  const { items } = await listAuditEntries(ctx, owner, organization, {});
  const own = items.filter(({ actorLabel }) => actorLabel === organization.ownerEmail);
  expect(own.map(({ action }) => action).reverse()).toEqual([
    'endpoint_updated',
    'secret_rotated',
    'endpoint_paused',
    'endpoint_resumed',
    'endpoint_recovered',
    'delivery_resent',
    'endpoint_tested',
    'endpoint_deleted',
  ]);
  expect(items.filter(({ action }) => action === 'endpoint_created')).toHaveLength(1);
  expect(JSON.stringify(items)).not.toMatch(new RegExp(`private-path|${secret}`));

  const names = new Set(items.flatMap(({ details }) => Object.keys(details)));
  const unworded = [...names].filter((name) => !(name in messages.en.audit.details));
  expect(unworded).toEqual(['endpointId']);
});
