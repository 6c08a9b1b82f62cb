import { getTranslations } from 'next-intl/server';
import type { ShownError } from '@/components/data/action-result';
import { seenAfter } from '@/lib/values/edit';
import { isRefusal } from '@/lib/values/refusal';
import type { Messages } from '@/messages';
import { appContext } from './context';

type ErrorKey = keyof Messages['errors'];

/** Words a refusal in the viewer's language. A fault of ours is logged, and tells them nothing. */
export async function describeError(error: unknown): Promise<ShownError> {
  const t = await getTranslations('errors');
  if (!isRefusal(error)) {
    appContext().log.error({ err: error }, 'A dashboard request failed');
    return { code: 'unavailable', message: t('unavailable'), field: null };
  }

  const { field = null, reason, values } = error.details;
  const wordings = [reason, error.code === 'invalid_request' && `invalid_${field}`];
  const key = wordings.find((each): each is ErrorKey => !!each && t.has(each as ErrorKey));
  return { code: error.code, message: t(key ?? error.code, values), field, seen: seenAfter(error) };
}
