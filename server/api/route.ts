import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import type { KeyActor, Permission } from '@/lib/access';
import type { RefusalCode } from '@/lib/values/refusal';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import type { WaitLimit } from '@/lib/platform/wait-limit';
import type { Context } from '@/lib/context';
import type { Answer } from '../http/answer';

export const API_ROOT = '/api/v1';

/** The names that a path may have in braces. A route reads only those in its own path. */
export type PathParams = Record<'org' | 'id' | 'email' | 'name', string>;

export interface Call {
  ctx: Context;
  actor: KeyActor;
  request: IncomingMessage;
  params: PathParams;
  query: Record<string, string>;
  waitLimit: WaitLimit;
  /** Only a publish has this, if its key was recalled and may have been revoked since. */
  confirmKey?: () => Promise<unknown>;
}

/** One call of the API. The router and the OpenAPI document both read these. */
export interface Route {
  operationId: string;
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  summary: string;
  description?: string;
  /** The service decides. This turns a key away before its body is read, and names the roles. */
  permission: Permission;
  /** The schemas by which the service parses its input. */
  query?: z.ZodObject;
  headers?: z.ZodObject;
  body?: { schema: z.ZodType; example: object };
  /** By status. Null for an answer without a body. */
  answers: Record<number, z.ZodType | null>;
  /** Beyond those that any call with such input can give. */
  refusals?: RefusalCode[];
  handle(call: Call): Promise<Answer>;
}

/** All that the OpenAPI document needs of a call that takes no API key. */
export type RouteDescription = Omit<Route, 'permission' | 'handle'>;

export interface RouteGroup {
  name: string;
  description: string;
  routes: Route[];
}

export function organizationOf({ actor, params }: Call): OrganizationRef {
  return { productId: actor.productId, externalId: params.org };
}
