import { execFileSync } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { exportDeliveries } from '@/lib/history/deliveries/export-deliveries';
import { exportEvents } from '@/lib/history/events/export-events';
import { CSV_PAGE, streamCsv } from '@/lib/history/stream-csv';
import { sharedWorld } from '../support/world';
import { customer, failing } from './stories';

const world = sharedWorld();

const READ_CSV = `
import csv, io, json, sys
text = io.TextIOWrapper(sys.stdin.buffer, encoding='utf-8-sig', newline='')
json.dump(list(csv.DictReader(text)), sys.stdout)`;

/** As a reader that is not ours sees them. */
async function rowsOf(csv) {
  const input = await buffer(csv);
  return JSON.parse(execFileSync('python3', ['-c', READ_CSV], { input, encoding: 'utf8' }));
}

test('every event of the filter is there, over several pages, and none of another organization', async () => {
  const { organization, endpoint } = await customer(world, 'kennmarq');
  const ids = await world.publishMany(organization, 2 * CSV_PAGE + 1);
  await world.publish(organization, { type: 'mark.failed' });
  await world.publish(await world.addOrganization('kennmarq'));
  await world.work();

  const owner = await world.person(organization.ownerEmail);
  const filter = { type: 'mark.completed', limit: '5' };
  const events = await rowsOf(exportEvents(world.ctx, owner, filter));
  const deliveries = await rowsOf(exportDeliveries(world.ctx, owner, filter));
  expect(events.map((row) => row.id)).toEqual(ids.toReversed());
  expect(deliveries.map((row) => row.event_id).sort()).toEqual(ids);
  expect(events[0]).toMatchObject({
    received_at: '2027-03-01T12:00:00.000Z',
    endpoint_origin: endpoint.receiver.origin,
    outcome: 'delivered',
  });
});

test('a delivery comes with its last attempt and its next', async () => {
  const { endpoint, time } = (await failing(world)).pending;
  const rows = await rowsOf(exportDeliveries(world.ctx, systemActor, { endpoint: endpoint.id }));
  expect(rows).toMatchObject([
    {
      kind: 'batch',
      status: 'pending',
      attempts: '1',
      last_http_status: '502',
      next_attempt_at: new Date(time.getTime() + 30_000).toISOString(),
    },
  ]);
});

test.for([
  ['=1+1', "'=1+1"],
  ['@SUM(A1)', "'@SUM(A1)"],
  ['-2+3', "'-2+3"],
  ['a;=1+1', "a;'=1+1"],
  ['a\r\n=1+1', "a\r\n'=1+1"],
  ['"ñ😊", <script>', '"ñ😊", <script>'],
])('the reference %j stays text', async ([reference, cell]) => {
  const organization = await world.addOrganization('kennmarq', { name: '=HYPERLINK("x")' });
  await world.publish(organization, { data: { mark_id: reference } });

  const csv = exportEvents(world.ctx, systemActor, { organization: organization.externalId });
  expect(await rowsOf(csv)).toMatchObject([
    { references: cell, organization_name: `'=HYPERLINK("x")`, outcome: '' },
  ]);
});

test('an endless list is read only as far as it is downloaded', async () => {
  const readPage = vi.fn(async () => ({ items: ['x'.repeat(100_000)], nextCursor: 'more' }));
  let chunks = 0;
  for await (const chunk of streamCsv<string>({ cell: (item) => item }, readPage)) {
    if (chunk.length > 0 && ++chunks === 3) break;
  }
  expect(readPage.mock.calls.length).toBeLessThan(10);
});
