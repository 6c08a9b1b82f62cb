import type { Fields } from '@/lib/values/edit';
import type { RefusalCode } from '@/lib/values/refusal';

export interface ShownError {
  code: RefusalCode;
  /** In the viewer's language. */
  message: string;
  /** The `name` of the field to show it beside. */
  field: string | null;
  /** Set if someone else changed that field: the values that the form goes on from. */
  seen?: Fields;
}

export type ActionResult<Data> = { ok: true; data: Data } | { ok: false; error: ShownError };
