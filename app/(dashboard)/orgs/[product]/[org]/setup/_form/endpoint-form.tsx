import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import type { ShownError } from '@/components/data/action-result';
import type { ActionState } from '@/components/data/use-action';
import { useDraft } from '@/components/data/use-edit';
import { findRowFault } from '@/components/filters/filter-draft';
import { DialogActions } from '@/components/ui/dialog';
import { Form, SubmitButton } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { isChatFormat } from '@/lib/destinations/browser';
import type { EditableSettings } from '@/lib/endpoints';
import type { Fields } from '@/lib/values/edit';
import type { Environment } from '@/lib/values/vocabulary';
import { useSetup } from '../setup-context';
import { AdvancedFields } from './advanced-fields';
import { ChatPreview } from './chat-preview';
import { EnvironmentField, ModeFields, TypesField } from './content-fields';
import { DestinationFields } from './destination-fields';
import { findRepeatedName, modeOf, startDraft, toInput } from './draft';

interface EndpointFormProps {
  /** Null for a new endpoint. */
  saved: EditableSettings | null;
  /** As they are now, which may be more than `saved` knows of. */
  savedHeaderNames?: string[];
  savedEnvironment?: Environment;
  state: ActionState;
  onSubmit: (input: Fields) => void;
  onCancel: () => void;
}

export function EndpointForm(props: EndpointFormProps): ReactNode {
  const { saved, savedHeaderNames = [], state, onSubmit, onCancel } = props;
  const t = useTranslations();
  const { product } = useSetup();
  const [draft, change] = useDraft(startDraft(product, saved));
  const [ownError, setOwnError] = useState<ShownError | null>(null);
  const fields = { draft, change };
  const isPolled = modeOf(product, draft) === 'poll';

  const row = findRowFault(draft.filter);
  // The count of passing events returns as soon as a row is mended, so its error goes then too.
  const isMended = ownError?.field === 'filter' && row === null;

  function submit(): void {
    if (row !== null) {
      const message = t(`filters.faults.${row.fault}`, { number: row.number });
      setOwnError({ code: 'invalid_request', field: 'filter', message });
      return;
    }
    for (const field of ['headers', 'metadata'] as const) {
      const name = findRepeatedName(draft[field]);
      if (name === undefined) continue;
      const message = t(
        field === 'headers' ? 'errors.header_repeated' : 'errors.metadata_repeated',
        { name },
      );
      setOwnError({ code: 'invalid_request', field, message });
      return;
    }
    setOwnError(null);
    onSubmit(toInput(product, draft));
  }

  return (
    <Form
      state={{ pending: state.pending, error: (isMended ? null : ownError) ?? state.error }}
      onSubmit={submit}
      className="gap-5"
    >
      {!isPolled && <DestinationFields {...fields} savedUrl={saved?.url} />}
      {isPolled && <Notice>{t('polling.formNote')}</Notice>}
      {saved === null && <EnvironmentField {...fields} />}
      <ModeFields {...fields} />
      <TypesField {...fields} />
      {!isPolled && isChatFormat(draft.format) && (
        <ChatPreview draft={draft} format={draft.format} />
      )}
      <AdvancedFields
        {...fields}
        environment={props.savedEnvironment ?? draft.environment}
        saved={saved}
        savedHeaderNames={savedHeaderNames}
        isPolled={isPolled}
      />
      <DialogActions onCancel={onCancel}>
        <SubmitButton>{t(saved === null ? 'setup.add' : 'common.save')}</SubmitButton>
      </DialogActions>
    </Form>
  );
}
