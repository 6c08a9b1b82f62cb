import { request as startRequest, type RequestOptions } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { answerOfStatusLine, readAnswer, type Answer } from './answer';
import type { Stage } from './failures';

export type Ending =
  | { kind: 'answer'; answer: Answer }
  | { kind: 'timeout'; stage: Stage }
  /** Stale: a reused socket failed before any answer, as when the server had just closed it. */
  | { kind: 'error'; error: Error; isStale: boolean };

function followStages(
  socket: Socket,
  { host }: RequestOptions,
  enter: (stage: Stage) => void,
): void {
  enter(isIP(host ?? '') === 0 ? 'lookup' : 'connection');
  socket.once('lookup', () => enter('connection'));
  socket.once('connect', () => enter('answer'));
}

/** One request on one socket, which is free again or closed after `timeoutMs` at the latest. */
export function exchange(
  options: RequestOptions,
  body: Buffer,
  timeoutMs: number,
): Promise<Ending> {
  return new Promise((resolve) => {
    const request = startRequest(options);
    let firstBytes: Buffer | null = null;
    let firstBytesAt = 0;
    let hasResponse = false;
    let stage: Stage = 'answer';

    function endWithoutResponse(ending: Ending): void {
      if (hasResponse) return;
      const answer = firstBytes === null ? null : answerOfStatusLine(firstBytes, firstBytesAt);
      resolve(answer === null ? ending : { kind: 'answer', answer });
    }

    // One deadline for everything: an idle timeout never fires on an answer that drips.
    const deadline = setTimeout(() => {
      endWithoutResponse({ kind: 'timeout', stage });
      request.destroy();
    }, timeoutMs);

    request.on('socket', (socket) => {
      if (socket.connecting) followStages(socket, options, (next) => (stage = next));
      socket.prependOnceListener('data', (bytes: Buffer) => {
        firstBytes = bytes;
        firstBytesAt = performance.now();
      });
    });

    request.on('response', (response) => {
      hasResponse = true;
      readAnswer(response, (answer) => {
        resolve({ kind: 'answer', answer });
        if (response.complete && answer.status >= 200) return;
        // A receiver may answer before it has read the body, and must still get all of it.
        response.pause();
        if (request.writableFinished) request.destroy();
        else request.once('finish', () => request.destroy());
      });
    });

    request.on('error', (error) => {
      const isStale = request.reusedSocket && firstBytes === null;
      endWithoutResponse({ kind: 'error', error, isStale });
    });

    request.on('close', () => {
      clearTimeout(deadline);
      // Node closes without an error after a switch of protocols.
      if (!hasResponse) {
        endWithoutResponse({ kind: 'error', error: new Error('No response.'), isStale: false });
      }
    });

    request.end(body);
  });
}
