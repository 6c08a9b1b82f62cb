// Where no one answer suits all of Svix's clients. Each names its version in its requests.
import type { IncomingMessage } from 'node:http';
import { jsonAnswer, type Answer } from '../http/answer';

/** The Go client before 1.60 can refuse a whole answer for one field that it does not know. */
const STRICT_CLIENT = /^svix-libs\/1\.[1-5]?\d\.\d+\/go\b/;
const NEWER_FIELDS = ['throttleRate', 'eventTypes', 'featureFlags', 'statusText', 'canceled'];

type Item = Record<string, unknown>;

function isUnknown(field: string, item: Item): boolean {
  // These two are unknown only in a message's endpoints, and in the task that Recover starts.
  if (field === 'metadata') return 'status' in item;
  if (field === 'updatedAt') return 'task' in item;
  return NEWER_FIELDS.includes(field);
}

function withKnownFields(item: Item): Item {
  return Object.fromEntries(Object.entries(item).filter(([field]) => !isUnknown(field, item)));
}

/** That client reads a payload's numbers as floats, so parsing here takes no digits from it. */
export function fitToClient({ headers }: IncomingMessage, answer: Answer): Answer {
  if (answer.content === null || !STRICT_CLIENT.test(headers['user-agent'] ?? '')) return answer;
  const body = JSON.parse(answer.content.text) as Item & { data?: Item[] };
  const fitted = body.data
    ? { ...body, data: body.data.map(withKnownFields) }
    : withKnownFields(body);
  return { ...answer, ...jsonAnswer(answer.status, fitted) };
}

/** The 2.x clients fail unless a rotation answers with the new key. The others expect no body. */
export function expectsRotatedKey({ headers }: IncomingMessage): boolean {
  return /^svix-libs\/([2-9]|\d\d+)\./.test(headers['user-agent'] ?? '');
}
