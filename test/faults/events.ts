// The events of a drill, as they are published and as they are recognized again.

export interface Draft {
  /** Events are numbered as they are drafted, and carry the number in their reference. */
  number: number;
  organization: string;
  type: string;
  key?: string;
  /** It should never have been published, and will be withdrawn with all that have this text. */
  wrongText?: string;
}

export function toEvent({ number, organization, type, key, wrongText }: Draft) {
  const ref = `ref-${number}`;
  const data = { ref, wrong: wrongText, text: 'ñ😊 '.repeat(20) };
  return { organization, type, idempotency_key: ref, ordering_key: key, data };
}

export const numberOf = (reference: string) => Number(reference.slice('ref-'.length));

/** No such text is a part of another. */
export const wrongTextOf = (incident: number) => `private-${incident}-text`;
export const ANY_WRONG_TEXT = /private-\d+-text/g;
