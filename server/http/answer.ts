import type { IncomingMessage, ServerResponse } from 'node:http';
import { finished } from 'node:stream';
import { SECOND } from '@/lib/values/time';
import { writeJson } from './write-json';

const DRAIN_MS = 10 * SECOND;

export interface Answer {
  status: number;
  /** Null for an answer without a body. */
  content: { type: string; text: string } | null;
  headers?: Record<string, string>;
}

export const noContent: Answer = { status: 204, content: null };

export function jsonAnswer(status: number, value: unknown): Answer {
  return { status, content: { type: 'application/json', text: writeJson(value) } };
}

/**
 * Closing a socket that still has input resets it, and many clients read nothing until they have
 * written all. So the rest of a refused upload is discarded, for a while, before the answer ends.
 */
function endAfterUpload(request: IncomingMessage, response: ServerResponse): void {
  const timer = setTimeout(() => response.destroy(), DRAIN_MS);
  response.once('close', () => clearTimeout(timer));
  finished(request.resume(), () => response.end());
}

export function sendAnswer(response: ServerResponse, { status, content, headers }: Answer): void {
  const head: Record<string, string | number> = {
    'Cache-Control': 'no-store',
    'X-Content-Type-Options': 'nosniff',
    ...headers,
  };
  if (content !== null) {
    head['Content-Type'] = content.type;
    head['Content-Length'] = Buffer.byteLength(content.text);
  }
  response.writeHead(status, head);

  if (content === null || response.req.complete) {
    response.end(content?.text);
    response.req.resume();
  } else {
    response.write(content.text);
    endAfterUpload(response.req, response);
  }
}
