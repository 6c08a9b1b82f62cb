import { z } from 'zod';
import type { KeyActor } from '@/lib/access';
import { listTypes, type Noun, type Product } from '@/lib/catalog';
import { isEventId } from '@/lib/values/ids';
import { notFound, Refusal } from '@/lib/values/refusal';
import type { Context } from '@/lib/context';
import {
  getDelivery,
  getEvent,
  listDeliveries,
  listDeliveriesQuery,
  listEvents,
  listEventsQuery,
} from '@/lib/history';
import { toList } from '../resources/common';
import { toDelivery, toDeliveryDetail } from '../resources/delivery';
import { toEvent, toEventDetail, toEventList } from '../resources/event';

export interface Tool {
  name: string;
  description: string;
  input: z.ZodObject;
  run(input: Record<string, unknown>): Promise<object>;
}

/** What model providers accept as the name of an argument. */
const ARGUMENT_NAME = /^[\w.-]{1,64}$/;

/** The services parse the arguments again, so times must still be text by then. */
const timeRange = {
  from: z.string().optional().describe('Only from this time on (RFC 3339).'),
  to: z.string().optional().describe('Only before this time (RFC 3339).'),
};

/** A product that calls its events deliveries would get two tools of one name. */
function toolNoun({ noun }: Product): Noun {
  const isTaken = noun.singular === 'delivery' || noun.plural === 'deliveries';
  return isTaken ? { singular: 'event', plural: 'events' } : noun;
}

function getEventTool(ctx: Context, actor: KeyActor, product: Product): Tool {
  const { singular } = toolNoun(product);
  const keys: Record<string, z.ZodOptional<z.ZodString>> = {};
  for (const field of product.referenceFields.filter((name) => ARGUMENT_NAME.test(name))) {
    keys[field] = z.string().trim().optional().describe(`The ${field} in its data.`);
  }
  keys.id = z.string().trim().optional().describe('Its id, which starts with evt_.');
  const choices = Object.keys(keys).join(' or ');

  return {
    name: `get_${singular}`,
    description:
      `Get one ${singular} by ${choices}, with its data and its outcome at each endpoint. ` +
      'Of several with one reference it gives the newest, and names others in other_matches.',
    input: z.strictObject(keys),
    async run(input) {
      const [value, ...others] = Object.values(input).filter(Boolean).map(String);
      if (value === undefined || others.length > 0) {
        throw new Refusal('invalid_request', `Give exactly one argument: ${choices}.`);
      }
      if (value === input.id && isEventId(value)) {
        return toEventDetail(await getEvent(ctx, actor, value));
      }

      const [newest, ...older] = (await listEvents(ctx, actor, { reference: value })).items;
      if (newest === undefined) throw notFound(singular);
      return { ...toEvent(newest), other_matches: older.map((event) => event.id) };
    },
  };
}

export function toolsOf(ctx: Context, actor: KeyActor, product: Product): Tool[] {
  const { plural } = toolNoun(product);
  return [
    {
      name: `list_${plural}`,
      description:
        `List ${product.name}'s ${plural}, newest first, sent or not, with the outcome at each ` +
        `endpoint. Types: ${listTypes(product)}.`,
      input: listEventsQuery.omit({ product: true }).extend(timeRange).strict(),
      run: async (input) => toEventList(await listEvents(ctx, actor, input)),
    },
    getEventTool(ctx, actor, product),
    {
      name: 'list_deliveries',
      description: 'List webhook deliveries, newest first, each with its status and last attempt.',
      input: listDeliveriesQuery.omit({ product: true }).extend(timeRange).strict(),
      run: async (input) => toList(await listDeliveries(ctx, actor, input), toDelivery),
    },
    {
      name: 'get_delivery',
      description: 'Get one delivery, with its exact body and what came of each attempt.',
      input: z.strictObject({ id: z.string().trim().describe("The delivery's id.") }),
      run: async ({ id }) => toDeliveryDetail(await getDelivery(ctx, actor, String(id))),
    },
  ];
}
