import type { RefusalCode } from '@/lib/values/refusal';

export interface ShownError {
  code: RefusalCode;
  /** In the viewer's language. */
  message: string;
  /** The `name` of the field to show it beside. */
  field: string | null;
}

export type ActionResult<Data> = { ok: true; data: Data } | { ok: false; error: ShownError };
