import { useTranslations } from 'next-intl';
import { useRef, useState } from 'react';
import { changesBetween, type Fields, type FromForm } from '@/lib/values/edit';
import type { ActionResult } from './action-result';
import { useAction, type ActionOptions, type ActionState } from './use-action';

/** What was typed, over `start`. A field that was left alone follows `start` when that changes. */
export function useDraft<Draft extends Fields>(
  start: Draft,
): [Draft, (changes: Partial<Draft>) => void] {
  const [typed, setTyped] = useState<Fields>({});
  return [
    { ...start, ...typed },
    (changes) => setTyped((before) => changesBetween(start, { ...before, ...changes })),
  ];
}

interface EditOptions<Seen, Data> extends ActionOptions<Data> {
  /** What someone else made of a field, as the form would show it. */
  describe: (field: keyof Seen, values: Seen) => string;
}

export interface Edit<Seen> extends ActionState {
  /** As the form was opened, or as they were when a save was refused for someone else's change. */
  seen: Seen;
  /** Sends the fields in which `after` differs from `before`. */
  save: (before: Fields, after: Fields) => void;
}

/** For a form that changes something which others can change too. */
export function useEdit<Seen extends Fields, Data>(
  opened: Seen,
  action: (changes: Fields, form: FromForm) => Promise<ActionResult<Data>>,
  { describe, ...options }: EditOptions<Seen, Data>,
): Edit<Seen> {
  const t = useTranslations('common');
  const [seen, setSeen] = useState(opened);
  const unanswered = useRef<string[]>([]);

  async function send(before: Fields, after: Fields): Promise<ActionResult<Data>> {
    // A save without an answer may have arrived, so its fields go again even if they were put back.
    const fields = [...unanswered.current, ...Object.keys(changesBetween(before, after))];
    unanswered.current = fields;
    const changes = Object.fromEntries(fields.map((field) => [field, after[field]]));
    const answer = await action(changes, { seen });
    if (answer.ok || answer.error.seen === undefined || answer.error.field === null) return answer;

    const current = answer.error.seen as Seen;
    setSeen(current);
    const message = t('changedMeanwhile', { value: describe(answer.error.field, current) });
    return { ok: false, error: { ...answer.error, message } };
  }

  const { run, pending, error } = useAction(send, options);
  return { seen, save: run, pending, error };
}
