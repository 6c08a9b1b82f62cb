// Does what a vendor and its customers do before the first event: keys, organizations, endpoints.
import { systemActor, type Actor, type KeyActor } from '@/lib/access';
import { createAlertEndpoint } from '@/lib/alerts';
import type { Product } from '@/lib/catalog';
import type { Environment, OrganizationRef } from '@/lib/values/vocabulary';
import type { Context } from '@/lib/context';
import { createEndpoint } from '@/lib/endpoints';
import {
  authenticateKey,
  createKey,
  createLoginLink,
  findSessionActor,
  redeemLink,
} from '@/lib/identity';
import { putEventType } from '@/lib/installation';
import { putOrganization } from '@/lib/organizations';
import { sampleCustomers, type SampleCustomer, type Story } from './customers';
import type { Receivers, SampleReceiver } from './receivers';
import { sampleTypes } from './sample-events';

export interface Key {
  token: string;
  actor: KeyActor;
}

export interface Endpoint {
  id: string;
  story: Story;
  receiver: SampleReceiver;
}

/** An organization in one of its environments. */
export interface Customer {
  product: Product;
  organization: OrganizationRef;
  plan: string;
  weight: number;
  owner: Actor;
  /** The vendor's, with which it publishes for this customer. */
  key: Key;
  endpoints: Endpoint[];
}

async function makeKey(ctx: Context, product: Product, environment: Environment): Promise<Key> {
  const name = `${product.name} backend`;
  const input = { name, product: product.id, environment, role: 'admin' };
  const { token } = await createKey(ctx, systemActor, input);
  return { token, actor: await authenticateKey(ctx, token) };
}

async function signIn(ctx: Context, email: string): Promise<Actor> {
  const { url } = await createLoginLink(ctx, systemActor, { email });
  const sessionId = await redeemLink(ctx, { token: new URL(url).searchParams.get('token') });
  const actor = await findSessionActor(ctx, sessionId);
  if (actor === null) throw new Error(`${email} could not sign in.`);
  return actor;
}

async function setUpCustomer(
  ctx: Context,
  receivers: Receivers,
  product: Product,
  keys: Key[],
  { id, name, plan, weight, endpoints }: SampleCustomer,
): Promise<Customer[]> {
  const organization = { productId: product.id, externalId: id };
  const ownerEmail = `owner@${id}.example`;
  await putOrganization(ctx, systemActor, organization, { name, plan, owners: [ownerEmail] });
  const owner = await signIn(ctx, ownerEmail);

  const customers = keys.map((key): Customer => {
    const share = key.actor.environment === 'live' ? 1 : 0.1;
    return { product, organization, plan, weight: weight * share, owner, key, endpoints: [] };
  });
  for (const { story, path, usesOAuth, settings } of endpoints) {
    const receiver = await receivers.add();
    const oauth2 = usesOAuth ? await receivers.requireToken(receiver) : null;
    const input = { ...settings, oauth2, url: receiver.origin + path };
    const endpoint = await createEndpoint(ctx, owner, organization, input);
    const customer = customers.find(({ key }) => key.actor.environment === endpoint.environment);
    customer?.endpoints.push({ id: endpoint.id, story, receiver });
  }
  // Only a customer who has an endpoint for it uses a second environment.
  return customers.filter((customer, index) => index === 0 || customer.endpoints.length > 0);
}

/** A type beside those of the file. In a summary it would only add a count that stays zero. */
async function addOldType(ctx: Context, product: Product): Promise<void> {
  const name = 'legacy.notice';
  if (product.modes.includes('summary') || product.eventTypes.has(name)) return;
  const text = { type: 'string', description: 'What happened, in one sentence.' };
  const entry = {
    description: 'One notice for everything. Choose the other types instead.',
    group: 'Earlier versions',
    deprecated: true,
    schema: { required: ['notice_text'], properties: { notice_text: text } },
    example: { notice_text: 'Something happened.' },
  };
  await putEventType(ctx, systemActor, product.id, name, JSON.stringify(entry));
}

/** A product whose file gives too little to make an event of is left without samples. */
export async function setUpCustomers(ctx: Context, receivers: Receivers): Promise<Customer[]> {
  const products = [...ctx.products.values()].filter((product) => sampleTypes(product).length > 0);
  const onCall = await receivers.add();
  await createAlertEndpoint(ctx, systemActor, { url: `${onCall.origin}/on-call` });

  const customers: Customer[] = [];
  for (const [position, product] of products.entries()) {
    await addOldType(ctx, product);
    const keys: Key[] = [];
    for (const environment of product.environments) {
      keys.push(await makeKey(ctx, product, environment));
    }
    for (const sample of sampleCustomers(product, position)) {
      customers.push(...(await setUpCustomer(ctx, receivers, product, keys, sample)));
    }
  }
  return customers;
}
