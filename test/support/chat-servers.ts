import type { ServerResponse } from 'node:http';
import type { ChatFormat } from '@/lib/values/vocabulary';
import type { Clock } from '@/lib/platform/clock';
import { chatLimits, readChatPost, type ChatPost } from './chat-rules';
import { startReceiver, type ReceivedRequest, type Receiver } from './receiver';

export interface ChatServer extends Receiver {
  url: string;
  /** What reached the channel. */
  posts: ChatPost[];
  /** Why other requests did not. */
  refusals: string[];
  /** Uses up the channel's rate, as another integration might. */
  exhaustRate(): void;
}

/** Like Teams itself, the server for Teams accepts with 202 what it then fails to post. */
const statuses = {
  slack: { posted: 200, invalid: 400 },
  discord: { posted: 200, invalid: 400 },
  teams: { posted: 202, invalid: 202 },
};

function answerTooFast(format: ChatFormat, seconds: number, response: ServerResponse) {
  if (format === 'teams') response.writeHead(202).end();
  else if (format === 'slack') response.writeHead(429, { 'Retry-After': Math.ceil(seconds) }).end();
  else response.writeHead(429).end(JSON.stringify({ retry_after: seconds, global: false }));
}

/** An incoming webhook on loopback that enforces the service's shape, size and rate. */
export async function startChatServer(format: ChatFormat, clock: Clock): Promise<ChatServer> {
  const limit = chatLimits[format];
  const posts: ChatPost[] = [];
  const refusals: string[] = [];
  const postTimes: number[] = [];

  function respond({ path, body }: ReceivedRequest, response: ServerResponse) {
    const now = clock.now().getTime();
    const waitMs = (postTimes.at(-limit.posts) ?? -Infinity) + limit.windowMs - now;
    if (waitMs > 0) {
      refusals.push('rate');
      return answerTooFast(format, waitMs / 1000, response);
    }

    const hidesErrors = format === 'discord' && !/[?&]wait=true(&|$)/.test(path);
    try {
      posts.push(readChatPost[format](body.toString()));
      postTimes.push(now);
      return hidesErrors ? 204 : statuses[format].posted;
    } catch (error) {
      refusals.push(String(error));
      return hidesErrors ? 204 : statuses[format].invalid;
    }
  }

  const receiver = await startReceiver({ respond });
  return Object.assign(receiver, {
    url: `${receiver.origin}/webhooks/channel-token`,
    posts,
    refusals,
    exhaustRate() {
      postTimes.push(...Array<number>(limit.posts).fill(clock.now().getTime()));
    },
  });
}
