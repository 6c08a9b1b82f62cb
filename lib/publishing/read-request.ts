// Parsing 8 MiB of JSON at once can take a second and hundreds of megabytes, during which nobody
// else is answered. So a request is cut into its events first, and none is parsed if it is too large.
import { z } from 'zod';
import { locateChildren, type JsonSpan } from '@/lib/values/exact-json';
import { parseInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import { MAX_BULK_EVENTS, type JsonDocument } from './publish-input';

/** Of a bulk that is too long, this many events are still read, so that each can be looked up. */
const MAX_LOCATED_EVENTS = 2 * MAX_BULK_EVENTS;
/** Twice what `data` may hold, and parsed within some tens of milliseconds whatever it is. */
const MAX_PARSED_LENGTH = 512 * 1024;
/** Far more names and values than an event or a bulk has. */
const MAX_LOCATED_CHILDREN = 64;

const SPACE = 0x20;

const bulkEnvelope = z.strictObject({ events: z.array(z.unknown()).max(0, 'is given twice') });

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    // The parser may quote the text around the fault, and a refusal must hold no data.
    const detail = (error as Error).message.replace(/(, )?(\.\.\.)?".*is not valid JSON$/s, '');
    throw new Refusal('invalid_json', `The body is not valid JSON. ${detail}`.trim());
  }
}

function locateMember(text: string, name: string): JsonSpan | undefined {
  if (!text.trimStart().startsWith('{')) return undefined;
  const spans = locateChildren(text, 0, MAX_LOCATED_CHILDREN);
  const nameIndex = spans.findIndex(
    ({ start, end }, index) => index % 2 === 0 && text.slice(start, end).trim() === `"${name}"`,
  );
  return nameIndex === -1 ? undefined : spans[nameIndex + 1];
}

/** White space costs the parser nothing, so it does not count. */
function isTooLargeToParse(text: string): boolean {
  if (text.length <= MAX_PARSED_LENGTH) return false;
  let length = 0;
  for (let index = 0; index < text.length && length <= MAX_PARSED_LENGTH; index += 1) {
    if (text.charCodeAt(index) > SPACE) length += 1;
  }
  return length > MAX_PARSED_LENGTH;
}

/** Reads one event. One with far too much data is read without it, to be refused by its name. */
export function readDocument(json: string): JsonDocument {
  if (!isTooLargeToParse(json)) return { value: parse(json), json };

  const data = locateMember(json, 'data');
  const rest = data && `${json.slice(0, data.start)}{}${json.slice(data.end)}`;
  if (data === undefined || rest === undefined || isTooLargeToParse(rest)) {
    throw new Refusal('too_large', 'This is far more than an event may hold: 256 KiB of data.');
  }
  const unreadDataBytes = Buffer.byteLength(json.slice(data.start, data.end));
  return { value: parse(rest), json: rest, unreadDataBytes };
}

/** For a request that wraps its data otherwise: all but the named field, and that field's unparsed text. */
export function readEnvelope(text: string, name: string): { envelope: unknown; inner?: string } {
  const span = locateMember(text, name);
  if (span === undefined) return { envelope: readDocument(text).value };
  const rest = `${text.slice(0, span.start)}{}${text.slice(span.end)}`;
  return { envelope: readDocument(rest).value, inner: text.slice(span.start, span.end).trim() };
}

export interface BulkParts {
  /** The text of each event, not yet known to be JSON. */
  events: string[];
  /** Throws what is wrong with the request as a whole. */
  check: () => void;
}

export function splitBulk(text: string): BulkParts {
  const list = locateMember(text, 'events');
  const isList = list !== undefined && text.slice(list.start).trimStart().startsWith('[');
  const spans = isList ? locateChildren(text, list.start, MAX_LOCATED_EVENTS) : [];

  return {
    events: spans.map(({ start, end }) => text.slice(start, end)),
    check() {
      if (spans.length > MAX_BULK_EVENTS) {
        const count = spans.length < MAX_LOCATED_EVENTS ? spans.length : `${spans.length} or more`;
        const message = `events: holds ${count} events, and the limit is ${MAX_BULK_EVENTS}.`;
        throw new Refusal('too_large', message, { field: 'events' });
      }
      const envelope = text.slice(0, spans[0]?.start ?? 0) + text.slice(spans.at(-1)?.end ?? 0);
      parseInput(bulkEnvelope, readDocument(envelope).value);
    },
  };
}
