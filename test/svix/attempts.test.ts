import { expect, it } from 'vitest';
import { idsOf, sharedSvix } from './fixture';

const { world, api, addApp, addEndpoint, send } = sharedSvix();

it("pages through an endpoint's attempts by their time, however long after its message each was made", async () => {
  const { id: app } = await addApp();
  const endpoint = await addEndpoint(app);
  const neighbour = await addEndpoint(app);
  const { messageAttempt } = api.svix;
  neighbour.receiver.respond = () => 500;

  const messages = [];
  for (const eventType of ['a', 'b', 'a', 'c', 'b']) {
    endpoint.receiver.respond = () => (eventType === 'c' ? 500 : 200);
    messages.push(await send(app, { eventType }));
    await world.work();
    endpoint.receiver.respond = () => 200;
    await world.work(40);
  }
  await messageAttempt.resend(app, messages[0].id, endpoint.id);
  await world.work();
  await send(app);
  await world.work();

  const list = (query: object) => messageAttempt.listByEndpoint(app, endpoint.id, query);
  const all = await list({});
  const sent = endpoint.receiver.requests.map(({ headers }) => headers['svix-id']);
  expect(sent).toHaveLength(8);
  expect(all.data.map(({ msgId }) => msgId)).toEqual(sent.toReversed());

  const ids = idsOf(all);
  expect(idsOf(await list({ limit: 2 }))).toEqual(ids.slice(0, 2));
  for (const [place, id] of ids.entries()) {
    expect(idsOf(await list({ limit: 1, iterator: id }))).toEqual(ids.slice(place + 1, place + 2));
    expect(idsOf(await list({ limit: 1, iterator: `-${id}` }))).toEqual(
      ids.slice(0, place).slice(-1),
    );
  }
  expect(await api.svix.endpoint.getStats(app, endpoint.id)).toMatchObject({ success: 7, fail: 1 });
  expect(
    await api.svix.endpoint.getStats(app, endpoint.id, { since: all.data[1].timestamp }),
  ).toMatchObject({ success: 2, fail: 0 });
});
