import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { RadioCard } from '@/components/ui/choice';
import { Field, FieldGroup, Input, Select } from '@/components/ui/field';
import { destinationOf, formatToAskAbout, suggestFormat } from '@/lib/destinations/browser';
import { endpointFormats, type EndpointFormat } from '@/lib/values/vocabulary';
import { withUrl, type DraftProps } from './draft';

/** A Teams workflow and any other of Azure's Logic Apps have URLs that look alike. */
function TeamsQuestion({ draft, change }: DraftProps): ReactNode {
  const t = useTranslations('setup.form.teams');
  return (
    <FieldGroup name="is_teams" label={t('question')} className="sm:col-span-2">
      <div className="grid gap-2 sm:grid-cols-2">
        {(['teams', 'json'] as const).map((format) => (
          <RadioCard
            key={format}
            name="is_teams"
            label={t(`${format}.label`)}
            description={t(`${format}.text`)}
            checked={draft.format === format}
            onChange={() => change({ format })}
          />
        ))}
      </div>
    </FieldGroup>
  );
}

export function DestinationFields(props: DraftProps & { savedUrl?: string }): ReactNode {
  const t = useTranslations('setup');
  const { draft, change, savedUrl } = props;
  const isMoving = savedUrl !== undefined && draft.url.trim() !== savedUrl;
  const isSuggested =
    destinationOf(draft.format).isChat && draft.format === suggestFormat(draft.url);

  return (
    <div className="grid gap-x-3 gap-y-5 sm:grid-cols-[1fr_10rem]">
      <Field name="url" label={t('form.url')} hint={t(isMoving ? 'form.urlMoves' : 'form.urlHint')}>
        <Input
          inputMode="url"
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          placeholder="https://example.com/webhooks"
          value={draft.url}
          onChange={({ target }) => change(withUrl(draft, target.value))}
        />
      </Field>
      <Field name="format" label={t('form.format')} hint={isSuggested && t('form.suggested')}>
        <Select
          value={draft.format}
          onChange={({ target }) => change({ format: target.value as EndpointFormat })}
        >
          {endpointFormats.map((format) => (
            <option key={format} value={format}>
              {t(`format.${format}`)}
            </option>
          ))}
        </Select>
      </Field>
      {formatToAskAbout(draft.url) === 'teams' && <TeamsQuestion draft={draft} change={change} />}
    </div>
  );
}
