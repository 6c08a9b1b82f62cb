'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import { previewFilter, type FilterPreview } from '@/lib/filters';
import type { OrganizationRef } from '@/lib/values/vocabulary';

/** An action and not a read, as a filter can be too long for a URL. */
export async function previewAction(
  ref: OrganizationRef,
  input: unknown,
): Promise<ActionResult<FilterPreview>> {
  return runAction((ctx, actor) => previewFilter(ctx, actor, ref, input));
}
