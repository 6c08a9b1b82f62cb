// After an outage that has paused many endpoints, one call resumes them all.
import { z } from 'zod';
import { authorizeKey, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { parseInput } from '@/lib/values/parse-input';
import { isRefusal, type RefusalCode } from '@/lib/values/refusal';
import { resumeIfPaused } from './control-sending';

const MAX_IDS = 1000;

export const resumeEndpointsInput = z.strictObject({
  ids: z
    .array(z.string().trim().max(100))
    .max(MAX_IDS, 'must hold at most 1,000 ids: send the rest in another call')
    .describe('The ids of the endpoints.'),
});

/** `resumed` is false for an endpoint that was not paused. */
export type ResumeResult =
  { id: string; resumed: boolean } | { id: string; error: { code: RefusalCode; message: string } };

/**
 * Gives a result for each id, in order. Each has a transaction of its own, one after the other, so
 * no customer's publishing waits for the rest, and a call that broke off can simply be repeated.
 */
export async function resumeEndpoints(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<ResumeResult[]> {
  authorizeKey(actor, 'manage_endpoints');
  const results: ResumeResult[] = [];
  for (const id of parseInput(resumeEndpointsInput, input).ids) {
    try {
      results.push({ id, resumed: await resumeIfPaused(ctx, actor, id) });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      results.push({ id, error: { code: error.code, message: error.message } });
    }
  }
  return results;
}
