import type { Actor } from '@/lib/access/actor';
import { reachEndpoint } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { readEndpointView, type EndpointView } from './endpoint-view';

export async function getEndpoint(ctx: Context, actor: Actor, id: string): Promise<EndpointView> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'read');
  return readEndpointView(ctx, actor, endpoint.id);
}
