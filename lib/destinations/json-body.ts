import type { BatchMessage, EventMessage, EventRecord, Message, SummaryMessage } from './message';
import type { Product } from '@/lib/catalog';
import { unixSeconds } from '@/lib/values/time';
import { bodyOfData } from '@/lib/values/raw-body';

const quote = (text: string): string => JSON.stringify(text);

/**
 * Made anew for each attempt rather than stored, so a change here would change the bytes of
 * deliveries that are under way.
 */
export function eventBody({ event, livemode }: EventMessage): string {
  return (
    `{"created":${unixSeconds(event.at)},"data":${event.data},"id":"${event.id}",` +
    `"livemode":${livemode},"object":"event","type":${quote(event.type)}}`
  );
}

/** The names that a batch item has of its own, which `data` therefore cannot use. */
export function batchItemNames(product: Product): string[] {
  return ['at', product.batchTypeField, product.batchIdField].filter((name) => name !== null);
}

export function batchItem(product: Product, event: EventRecord): string {
  const members = [`"at":"${event.at.toISOString()}"`];
  if (product.batchTypeField !== null) {
    members.push(`${quote(product.batchTypeField)}:${quote(event.type)}`);
  }
  if (product.batchIdField !== null) members.push(`${quote(product.batchIdField)}:"${event.id}"`);
  const ownMembers = event.data.slice(1, -1).trim();
  if (ownMembers !== '') members.push(ownMembers);
  return `{${members.join(',')}}`;
}

function batchBody(product: Product, batch: BatchMessage): string {
  const noun = quote(product.noun.plural);
  const items = batch.events.map((event) => batchItem(product, event)).join(',');
  return `{"type":${noun},"id":"${batch.id}",${noun}:[${items}],"dropped":${batch.dropped}}`;
}

function toWholeSeconds(time: Date): string {
  return `${time.toISOString().slice(0, 19)}Z`;
}

function summaryBody(summary: SummaryMessage): string {
  const window = `"from":"${toWholeSeconds(summary.from)}","to":"${toWholeSeconds(summary.to)}"`;
  const counts = [...summary.counts].map(([type, count]) => `${quote(type)}:${count}`).join(',');
  return `{"type":"summary","id":"${summary.id}",${window},${counts}}`;
}

export function jsonBody(product: Product, message: Message): string {
  switch (message.kind) {
    case 'event':
      return product.body === 'data' ? bodyOfData(message.event.data) : eventBody(message);
    case 'batch':
      return batchBody(product, message);
    case 'summary':
      return summaryBody(message);
    case 'test':
      return `{"type":"test","id":"${message.id}","at":"${message.at.toISOString()}"}`;
  }
}

/** What the message's type header says, and the `type` of its body if that has one of ours. */
export function bodyType(product: Product, message: Message): string {
  if (message.kind === 'event') return message.event.type;
  return message.kind === 'batch' ? product.noun.plural : message.kind;
}
