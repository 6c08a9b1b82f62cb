import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '@/lib/values/refusal';
import { SECOND } from '@/lib/values/time';
import { jsonAnswer, type Answer } from './http/answer';
import { refusalAnswer } from './http/problem';

const CHECK_DEADLINE_MS = 3 * SECOND;

/** A check that throws, or takes too long, has failed. */
export type Check = () => boolean | Promise<boolean>;

export const healthyAnswer = jsonAnswer(200, { status: 'ok' });

export async function passes(check: Check): Promise<boolean> {
  try {
    return await Promise.race([check(), sleep(CHECK_DEADLINE_MS, false, { ref: false })]);
  } catch {
    return false;
  }
}

export async function checkAnswer(check: Check, failure: string): Promise<Answer> {
  return (await passes(check)) ? healthyAnswer : refusalAnswer(new Refusal('unavailable', failure));
}
