// What publishes hold in memory is bounded for the whole process, in two stages.
import type { IncomingMessage } from 'node:http';
import { Refusal } from '@/lib/values/refusal';
import type { WaitLimit } from '@/lib/platform/wait-limit';
import { ByteBudget, Room } from './byte-budget';
import { decodeBody, MIB, readBytes, REQUEST_LIMIT } from './request';

/** What a request costs besides its body. */
const REQUEST_BYTES = 4096;

/** Bytes as they came. There is room for 11 bodies of the largest size, for slow uploads. */
const received = new ByteBudget(96 * MIB);
/** On its way to the database a body is copied about ten times. There is room for two of those. */
const inWork = new ByteBudget(28 * MIB);

/**
 * Gives `use` the text of a publish, or why there is none, once the process has room for it. The room
 * stays taken until `use` ends, even if the caller has had its 503 by then.
 */
export async function withPublishedText<Result>(
  request: IncomingMessage,
  waitLimit: WaitLimit,
  use: (text: string | Refusal) => Promise<Result>,
): Promise<Result> {
  const room = new Room(waitLimit);
  let text: string | Refusal;
  try {
    const bytes = await readBytes(request, REQUEST_LIMIT, (size) => room.take(received, size));
    await room.take(inWork, bytes.length + REQUEST_BYTES);
    text = decodeBody(bytes);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code === 'unavailable') {
      room.giveBack();
      throw error;
    }
    text = error;
  }
  return waitLimit.wait(use(text).finally(() => room.giveBack()));
}
