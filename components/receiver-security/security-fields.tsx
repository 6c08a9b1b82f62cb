import { Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Code } from '@/components/ui/code-block';
import { Field, FieldGroup, Input, plainText, TextArea } from '@/components/ui/field';
import type { EditableSettings } from '@/lib/endpoints';
import { emptyCertificate, emptyOAuth, type SecurityDraft } from './security-draft';

interface CredentialProps {
  name: 'client_certificate' | 'oauth2';
  /** What may be shown of the saved one, if there is one. */
  saved: string | undefined;
  onOpen: () => void;
  /** Its fields, once they have been asked for. */
  children: ReactNode;
}

/** Few owners need one, so it is a single button until it is asked for. */
function Credential({ name, saved, onOpen, children }: CredentialProps): ReactNode {
  const t = useTranslations('security');
  const isReplacing = Boolean(children) && saved !== undefined;

  return (
    <FieldGroup
      name={name}
      label={t(`${name}.label`)}
      hint={t(isReplacing ? 'replacing' : `${name}.hint`)}
    >
      {children || (
        <div className="flex flex-wrap items-center gap-2">
          {saved !== undefined && <Code>{saved || '••••••'}</Code>}
          <Button size="sm" onClick={onOpen}>
            {saved === undefined && <Plus />}
            {t(saved === undefined ? `${name}.add` : `${name}.replace`)}
          </Button>
        </div>
      )}
    </FieldGroup>
  );
}

interface SecurityFieldsProps {
  draft: SecurityDraft;
  saved: EditableSettings | null;
  change: (changes: Partial<SecurityDraft>) => void;
}

const oauthNames = Object.keys(emptyOAuth) as (keyof typeof emptyOAuth)[];

export function SecurityFields({ draft, saved, change }: SecurityFieldsProps): ReactNode {
  const t = useTranslations('security.fields');
  const { certificate, oauth2 } = draft;

  return (
    <>
      <Credential
        name="client_certificate"
        saved={saved?.client_certificate?.subject}
        onOpen={() => change({ certificate: emptyCertificate })}
      >
        {certificate && (
          <div className="grid gap-3 sm:grid-cols-2">
            {(['cert', 'key'] as const).map((name) => (
              <Field key={name} name={name} label={t(name)}>
                <TextArea
                  {...plainText}
                  autoFocus={name === 'cert'}
                  rows={4}
                  placeholder={`-----BEGIN ${name === 'cert' ? 'CERTIFICATE' : 'PRIVATE KEY'}-----`}
                  value={certificate[name]}
                  onChange={({ target }) =>
                    change({ certificate: { ...certificate, [name]: target.value } })
                  }
                />
              </Field>
            ))}
          </div>
        )}
      </Credential>
      <Credential
        name="oauth2"
        saved={saved?.oauth2?.tokenOrigin}
        onOpen={() => change({ oauth2: emptyOAuth })}
      >
        {oauth2 && (
          <div className="grid gap-3 sm:grid-cols-2">
            {oauthNames.map((name) => (
              <Field
                key={name}
                name={name}
                label={t(name)}
                className={name === 'token_url' ? 'sm:col-span-2' : undefined}
              >
                <Input
                  {...plainText}
                  autoFocus={name === 'token_url'}
                  value={oauth2[name]}
                  onChange={({ target }) => change({ oauth2: { ...oauth2, [name]: target.value } })}
                />
              </Field>
            ))}
          </div>
        )}
      </Credential>
    </>
  );
}
