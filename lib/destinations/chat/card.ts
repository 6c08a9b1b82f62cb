// What a chat message says, before a service's markup and limits are applied.
import { decodeString, sliceMembers, type JsonMember } from '@/lib/values/exact-json';
import type { BatchMessage, EventMessage, EventRecord, Message, SummaryMessage } from '../message';
import { PING_TYPE } from '@/lib/values/vocabulary';
import type { Product } from '@/lib/catalog';

export type ChatProduct = Pick<Product, 'name' | 'noun' | 'referenceFields'>;

/** All of it is plain text. */
export interface ChatCard {
  title: string;
  lines: string[];
  /** How many further lines were left out. */
  omitted: number;
  notes: string[];
}

/** What sets one chat service apart. */
export interface ChatService {
  /** Whether this is one of the service's incoming webhooks. */
  recognizes(url: URL): boolean;
  /** Whether this may be one of them, though other things have such URLs too. */
  mayRecognize?(url: URL): boolean;
  /** Evenly spaced, and a little under the service's limit, to leave room for tests and jitter. */
  ratePerMinute: number;
  /** Where to post, if not to the saved URL itself. */
  postUrl?(url: string): string;
  /** Whether the card is within the service's size limit. */
  fits(card: ChatCard, link: string): boolean;
  payload(card: ChatCard, link: string): object;
}

/** Put between characters that would together be markup. */
export const ZERO_WIDTH_SPACE = '\u200b';

export const LINK_LABEL = 'Open in the dashboard';

const MAX_TITLE_LENGTH = 200;
const MAX_MEMBER_LINES = 20;
const MAX_MEMBER_LENGTH = 300;
const MAX_BATCH_LINES = 10;
const MAX_BATCH_LINE_LENGTH = 150;

/** Characters that would start a line of their own, or turn the text around. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;

function spellOut(character: string): string {
  if (character === '\n') return '\\n';
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

function toLine(text: string, maxLength: number): string {
  const line = text.slice(0, maxLength + 1).replace(UNPRINTABLE, spellOut);
  if (line.length <= maxLength) return line;
  return `${line.slice(0, maxLength - 1).replace(/\p{Cs}$/u, '')}…`;
}

function memberText({ name, json }: JsonMember): string {
  return `${name}: ${json.startsWith('"') ? decodeString(json) : json}`;
}

const dateOf = (time: Date): string => time.toISOString().slice(0, 10);
const minuteOf = (time: Date): string => time.toISOString().slice(11, 16);
const secondOf = (time: Date): string => time.toISOString().slice(11, 19);
const momentOf = (time: Date): string => `${dateOf(time)} ${secondOf(time)} UTC`;

function countOf(product: ChatProduct, count: number): string {
  const noun = count === 1 ? product.noun.singular : product.noun.plural;
  return `${count.toLocaleString('en')} ${noun}`;
}

function testCard(at: Date): ChatCard {
  const notes = [`This channel is connected. Sent ${momentOf(at)}`];
  return { title: 'test message', lines: [], omitted: 0, notes };
}

function eventCard({ event, livemode }: EventMessage, isExample = false): ChatCard {
  if (event.type === PING_TYPE) return testCard(event.at);

  const members = sliceMembers(event.data);
  const shown = members.slice(0, MAX_MEMBER_LINES);
  return {
    title: livemode || isExample ? event.type : `${event.type} (test environment)`,
    lines: shown.map((member) => toLine(memberText(member), MAX_MEMBER_LENGTH)),
    omitted: members.length - shown.length,
    notes: [`${momentOf(event.at)}, ${event.id}`],
  };
}

/** References come first: they are what a reader searches for, and the line may be cut. */
function batchLine(product: ChatProduct, event: EventRecord): string {
  const members = sliceMembers(event.data);
  const isReference = ({ name }: JsonMember): boolean =>
    product.referenceFields.some((path) => path === name || path.startsWith(`${name}.`));
  const ordered = [...members.filter(isReference), ...members.filter((one) => !isReference(one))];
  const parts = [`${secondOf(event.at)} ${event.type}`, ...ordered.map(memberText)];
  return toLine(parts.join(', '), MAX_BATCH_LINE_LENGTH);
}

function batchCard(product: ChatProduct, { events, dropped }: BatchMessage): ChatCard {
  const shown = events.slice(0, MAX_BATCH_LINES);
  const notes = shown.slice(0, 1).map((first) => `From ${momentOf(first.at)}`);
  if (dropped > 0) notes.unshift(`${countOf(product, dropped)} dropped since the previous message`);
  return {
    title: countOf(product, events.length),
    lines: shown.map((event) => batchLine(product, event)),
    omitted: events.length - shown.length,
    notes,
  };
}

function summaryCard(product: ChatProduct, { from, to, counts }: SummaryMessage): ChatCard {
  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  // Of a large catalog, the types that did not occur would fill the whole message.
  const listed = [...counts].filter(([, count]) => count > 0 || counts.size <= MAX_MEMBER_LINES);
  // The largest first, in case not all fit.
  const shown = listed.sort(([, one], [, other]) => other - one).slice(0, MAX_MEMBER_LINES);
  return {
    title: `${countOf(product, total)} from ${minuteOf(from)} to ${minuteOf(to)} UTC`,
    lines: shown.map(([type, count]) => `${type}: ${count.toLocaleString('en')}`),
    omitted: listed.length - shown.length,
    notes: [`Summary of ${dateOf(from)}`],
  };
}

function cardWithoutName(product: ChatProduct, message: Message): ChatCard {
  switch (message.kind) {
    case 'event':
      return eventCard(message, message.isExample);
    case 'batch':
      return batchCard(product, message);
    case 'summary':
      return summaryCard(product, message);
    case 'test':
      return testCard(message.at);
  }
}

export function toCard(product: ChatProduct, message: Message): ChatCard {
  const card = cardWithoutName(product, message);
  // People would take an example for a real alert.
  const title = message.isExample ? `example of ${card.title}` : card.title;
  return { ...card, title: toLine(`${product.name}: ${title}`, MAX_TITLE_LENGTH) };
}

/** The card's lines, closed by the count of those left out. */
export function linesOf({ lines, omitted }: ChatCard): string[] {
  return omitted > 0 ? [...lines, `and ${omitted} more`] : lines;
}
