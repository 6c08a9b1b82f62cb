import { setImmediate } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { search } from '@/lib/history/search/search';
import { putOrganization } from '@/lib/organizations/put-organization';
import { getOverview } from '@/lib/overview/get-overview';
import { publishEvent, publishEvents } from '@/lib/publishing/publish-events';
import { sharedWorld } from '../support/world';
import { deleteOrganization } from '@/lib/organizations/delete-organization';

const world = sharedWorld();

beforeAll(async () => {
  const acme = { productId: 'kennmarq', externalId: 'acme' };
  await putOrganization(world.ctx, systemActor, acme, { name: 'Road Runner', plan: 'standard' });
});

const eventOf = (reference: string, members = {}) => ({
  organization: 'acme',
  type: 'mark.completed',
  data: { mark_id: reference, manifest: 'private' },
  ...members,
});

/** Publishes, and answers the message of the refusal. */
function refuse(event: object | string, key = world.key('kennmarq'), options = {}) {
  const body = typeof event === 'string' ? event : JSON.stringify(event);
  return publishEvent(world.ctx, key, body, options).then(
    () => expect.unreachable(),
    (refusal: Error) => refusal.message,
  );
}

async function notesFor(q: string, refused = 1) {
  const notes = (await search(world.ctx, systemActor, { q, refused })).hits?.refusedPublishes;
  expect(JSON.stringify(notes)).not.toContain('private');
  return notes!;
}

test('a time in the future is found by reference and key, with what the publisher was told', async () => {
  const members = { at: '2099-01-01T00:00:00Z', idempotency_key: 'Order-1' };
  const message = await refuse(eventOf('m_future', members));
  for (const q of ['m_future', 'M_FUTURE', 'order-1']) {
    expect((await notesFor(q)).items, q).toMatchObject([{ field: 'at', message }]);
  }
});

test('a misspelt member is named, and does not hide the note', async () => {
  await refuse(eventOf('m_camel', { idempotencyKey: 'order-2' }));
  expect((await notesFor('order-2')).items).toMatchObject([{ field: 'idempotencyKey' }]);

  await refuse(eventOf('m_british', { organization: undefined, organisation: 'britain' }));
  expect((await notesFor('britain')).items).toMatchObject([{ refs: ['m_british'] }]);
});

test('a read key is noted, with the key in its header', async () => {
  const key = world.key('kennmarq', 'read');
  const message = await refuse(eventOf('m_read'), key, { idempotencyKey: 'order-3' });
  expect((await notesFor('order-3')).items).toMatchObject([
    { code: 'forbidden', refs: ['m_read'], message },
  ]);
});

test('a body that is no JSON leaves none of its text', async () => {
  await refuse('{"data":private}', undefined, { idempotencyKey: 'order-4' });
  expect((await notesFor('order-4')).items).toMatchObject([{ code: 'invalid_json' }]);
});

test('an organization in the wrong case is found under the right one', async () => {
  await refuse(eventOf('m_case', { organization: 'Acme' }));
  for (const q of ['acme', 'ACME', 'Road Runner']) {
    expect((await notesFor(q)).items[0], q).toMatchObject({
      organization: 'Acme',
      field: 'organization',
    });
  }
});

test('each event of too long a bulk is found, and all can be paged through', async () => {
  const events = Array.from({ length: 1001 }, (_, index) =>
    eventOf(`m_bulk_${index}`, { organization: 'bulky' }),
  );
  const publishing = publishEvents(world.ctx, world.key('kennmarq'), JSON.stringify({ events }));
  await expect(publishing).rejects.toMatchObject({ code: 'too_large' });

  expect((await notesFor('m_bulk_1000')).items).toMatchObject([
    { code: 'too_large', field: 'events' },
  ]);
  expect(await notesFor('bulky', 51)).toMatchObject({
    total: 1001,
    items: [{ refs: ['m_bulk_0'] }],
  });
  const { refusedPublishes } = await getOverview(world.ctx, systemActor, { refused: '2' });
  expect(refusedPublishes.items[0].refs).toEqual(['m_bulk_980']);
});

test('deleting an organization erases the notes that misspell its id, and not those of a namesake', async () => {
  const named = (externalId: string) => ({ productId: 'kennmarq', externalId });
  for (const id of ['gone', 'GONE']) {
    await putOrganization(world.ctx, systemActor, named(id), { name: id, plan: 'standard' });
  }
  for (const organization of ['gone', 'Gone', ' gone ', 'GONE']) {
    await refuse(eventOf('m_erased', { organization, type: 'unknown' }));
  }

  await deleteOrganization(world.ctx, systemActor, named('gone'));
  expect((await notesFor('m_erased')).items).toMatchObject([{ organization: 'GONE' }]);
});

test('a refusal is noted and answered while other calls have all their connections taken', async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  // More than the pool has, as when calls wait for an organization that is held.
  const calls = Array.from({ length: 8 }, () => world.ctx.db.$transaction(() => released));
  await setImmediate();

  await refuse(eventOf('m_crowded', { type: 'unknown' })).finally(release);
  await Promise.all(calls);
  expect((await notesFor('m_crowded')).items).toMatchObject([{ code: 'unknown_type' }]);
});
