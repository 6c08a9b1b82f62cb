import { systemActor } from '@/lib/access/actor';
import { rotateSecret } from '@/lib/endpoints/secrets';
import { publishEvent } from '@/lib/publishing/publish-events';
import type { World } from '../support/world';
import { productWith } from './formats';

/** Puts Kennmarq's file with these members in force. */
export function applyFormat(world: World, members: object) {
  const product = productWith(members);
  world.ctx.products = new Map([...world.ctx.products, [product.id, product]]);
  return product;
}

/** A customer with one endpoint, of a product with these members. */
export async function addCustomer(world: World, members: object, settings = {}) {
  const product = applyFormat(world, members);
  const organization = await world.addOrganization(product.id);
  const endpoint = await world.addEndpoint(organization, settings);

  /** `data` is JSON text, so that the test decides every byte. */
  async function publish(data = '{"mark_id":"ñ😊"}', rest = '') {
    const event = `{"organization":"${organization.externalId}","type":"mark.completed",${rest} "data": ${data} }`;
    return (await publishEvent(world.ctx, world.key(product.id, 'publish'), event)).id;
  }

  return {
    ...endpoint,
    product,
    organization,
    publish,
    rotate: async (input = {}) =>
      (await rotateSecret(world.ctx, systemActor, endpoint.id, input)).secret,
    async deliver(data?: string) {
      const count = endpoint.receiver.requests.length;
      const eventId = await publish(data);
      await world.work(2);
      return { ...endpoint.receiver.requests[count]!, eventId };
    },
  };
}
