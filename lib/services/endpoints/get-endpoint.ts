import type { Actor } from '@/lib/domain/actor';
import { reachEndpoint } from '../access/reach';
import type { Context } from '../context';
import { readEndpointView, type EndpointView } from './endpoint-view';

export async function getEndpoint(ctx: Context, actor: Actor, id: string): Promise<EndpointView> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'read');
  return readEndpointView(ctx, actor, endpoint.id);
}
