// What every operation of Svix's API is given, and how it reads its input.
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import type { Actor, Permission } from '@/lib/access';
import type { Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import type { WaitLimit } from '@/lib/platform/wait-limit';
import { plainName } from '@/lib/svix';
import type { FromForm } from '@/lib/values/edit';
import { parseInput } from '@/lib/values/parse-input';
import { isRefusal } from '@/lib/values/refusal';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import type { Answer } from '../http/answer';
import { queryPairsOf, readJson } from '../http/request';
import { inSvixTerms } from './errors';

export interface Call {
  ctx: Context;
  /** A key, or the holder of a portal token. */
  actor: Actor;
  product: Product;
  request: IncomingMessage;
  /** An operation reads only those in its own path. */
  params: Record<'app' | 'endpoint' | 'message' | 'attempt' | 'type', string>;
  /** Has a request id if the call has the header idempotency-key. */
  form: FromForm;
  waitLimit?: WaitLimit;
  confirmKey?: () => Promise<unknown>;
}

export interface Operation {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  /** The service decides. This turns a key away before its body is read. */
  permission: Permission;
  handle(call: Call): Promise<Answer>;
}

/** Services find an organization by its id or its uid. */
export function applicationOf({ product, params }: Call): OrganizationRef {
  return { productId: product.id, externalId: params.app };
}

export async function readBody<Schema extends z.ZodType>(
  { request }: Call,
  schema: Schema,
): Promise<z.output<Schema>> {
  return parseInput(schema, await readJson(request));
}

/** Unknown names are passed over, as Svix does. Clients spell a list in three ways, which all give `a,b`. */
export function readQuery<Schema extends z.ZodType>(
  { request }: Call,
  schema: Schema,
): z.output<Schema> {
  const query = new Map<string, string>();
  for (const [written, value] of queryPairsOf(request)) {
    const name = written.replace(/\[\d*\]$/, '');
    if (value !== '') query.set(name, query.has(name) ? `${query.get(name)},${value}` : value);
  }
  try {
    return parseInput(schema, Object.fromEntries(query));
  } catch (error) {
    throw isRefusal(error) ? inSvixTerms(error, 'query') : error;
  }
}

export async function unlessMissing<Found>(finding: Promise<Found>): Promise<Found | null> {
  try {
    return await finding;
  } catch (error) {
    if (isRefusal(error) && error.code === 'not_found') return null;
    throw error;
  }
}

export const channelName = z
  .string()
  .regex(/^[\w.:-]{1,128}$/, 'must be 1 to 128 letters, digits or . _ : -');

/** A path takes an id or a uid, so a uid must not look like an id. */
export function uidInput(idPrefix: string): z.ZodOptional<z.ZodNullable<z.ZodString>> {
  return plainName
    .refine((uid) => !uid.startsWith(idPrefix), `must not start with ${idPrefix}`)
    .nullish();
}

export const perSecond = z.int().min(1).max(65_535).nullish();
