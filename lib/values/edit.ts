// How a form changes something without undoing what its user did not see. It sends the fields that
// were changed, and the values that it showed. A field that someone else has changed since is
// refused. Imports nothing of Node, as both ends use it.
import { Refusal } from './refusal';

/** Values by their names in the API. */
export type Fields = Readonly<Record<string, unknown>>;

/** What a form sends beside its input. Other callers leave it out, and the last change wins. */
export interface FromForm {
  /** The values that the form showed. */
  seen?: Fields;
  /** Random, and the same for each press of one form's button. See `createOnce`. */
  requestId?: string;
  /** A repeat with this request id is known to ask for the same, so it corrects nothing. */
  isFinal?: boolean;
}

function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** The fields of `after` that differ from `before`. One that is undefined counts as left alone. */
export function changesBetween(before: Fields, after: Fields): Fields {
  const changed = Object.entries(after).filter(
    ([field, value]) => value !== undefined && !isSame(value, before[field]),
  );
  return Object.fromEntries(changed);
}

class ChangedMeanwhile extends Refusal {
  constructor(
    field: string,
    /** What the form shows from now on, so that saving again is a deliberate choice. */
    readonly seen: Fields,
  ) {
    const message = `${field}: someone else has changed it in the meantime.`;
    super('conflict', message, { field });
  }
}

/** The values that a refused form goes on from, if it was refused for someone else's change. */
export function seenAfter(refusal: Refusal): Fields | undefined {
  // Not `instanceof`, as Next's bundle and the server's each hold a copy of the class.
  return (refusal as Partial<ChangedMeanwhile>).seen;
}

/**
 * Call it under the lock that the change takes. A field that already has the wanted value is no
 * conflict, so a save can be repeated after a lost answer.
 */
export function refuseIfChangedMeanwhile(
  { seen }: FromForm,
  current: Fields,
  wanted: Fields,
): void {
  if (seen === undefined) return;

  const [field, ...others] = Object.keys(changesBetween(current, wanted)).filter(
    (name) => name in current && !isSame(seen[name], current[name]),
  );
  if (field === undefined) return;

  // The others stay unseen, so that each gets a refusal of its own.
  const unseen = Object.fromEntries(others.map((name) => [name, seen[name]]));
  throw new ChangedMeanwhile(field, { ...current, ...unseen });
}
