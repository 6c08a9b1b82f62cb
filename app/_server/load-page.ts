import { forbidden, notFound } from 'next/navigation';
import { isRefusal } from '@/lib/values/refusal';
import { appContext } from './context';
import { requireActor, type Work } from './current-actor';

/** Reads what a page shows. A refusal becomes the 403 or 404 page. */
export async function loadPage<Data>(load: Work<Data>): Promise<Data> {
  const actor = await requireActor();
  try {
    return await load(appContext(), actor);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    if (error.code === 'forbidden') forbidden();
    // What else a read refuses is a mangled URL, which leads nowhere either.
    notFound();
  }
}
