'use client';

import { Ban, ChevronDown, Eraser, History, Repeat } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useEffect, useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Dialog, DialogDone } from '@/components/ui/dialog';
import { Field, Input, Select } from '@/components/ui/field';
import { Menu, MenuItem } from '@/components/ui/menu';
import type { EndpointLabel } from '@/lib/history';
import { shortId } from '@/lib/history/browser';
import type { ListAction } from '@/lib/operations';
import { hostOf } from '../_parts/names';
import { OperationDialog } from './operation-dialog';

type Kind = ListAction['kind'];

const icons = { recover: History, replay: Repeat, withdraw: Ban, erase: Eraser };
/** Each count of a text reads all of the organization's data, so it waits for a pause in typing. */
const TYPING_PAUSE_MS = 500;

interface DialogProps extends Pick<ListAction, 'kind' | 'query'> {
  onClose: () => void;
}

function SendDialog(props: DialogProps & { endpoints: EndpointLabel[] }): ReactNode {
  const { kind, query, onClose } = props;
  const t = useTranslations();
  const endpoints = props.endpoints.filter(({ status }) => status !== 'deleted');
  const filtered = endpoints.find(({ id }) => id === query.endpoint);
  const [endpointId, setEndpointId] = useState((filtered ?? endpoints[0])?.id);

  function nameOf({ id, origin, mode, environment }: EndpointLabel): string {
    const test = environment === 'test' && t('common.environment.test');
    return [hostOf(origin), t(`history.mode.${mode}`), test, shortId(id)]
      .filter(Boolean)
      .join(' · ');
  }

  if (endpointId === undefined) {
    return (
      <Dialog title={t(`operations.${kind}.title`)} onClose={onClose}>
        <p className="mb-4">
          {t(query.organization ? 'operations.noEndpoint' : 'operations.chooseOrganization')}
        </p>
        <DialogDone onClose={onClose} />
      </Dialog>
    );
  }
  return (
    <OperationDialog action={{ kind, query, endpointId }} onClose={onClose}>
      <Field name="sendTo" label={t('operations.sendTo')}>
        <Select value={endpointId} onChange={({ target }) => setEndpointId(target.value)}>
          {endpoints.map((endpoint) => (
            <option key={endpoint.id} value={endpoint.id}>
              {nameOf(endpoint)}
            </option>
          ))}
        </Select>
      </Field>
    </OperationDialog>
  );
}

function EraseDialog({ kind, query, onClose }: DialogProps): ReactNode {
  const t = useTranslations('operations.erase');
  const [typed, setTyped] = useState('');
  const [text, setText] = useState('');
  const isOfOne = query.organization !== undefined;

  useEffect(() => {
    const timer = setTimeout(() => setText(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  return (
    <OperationDialog
      action={{ kind, query, contains: text || undefined }}
      isChanging={text !== typed.trim()}
      onClose={onClose}
    >
      <Field name="contains" label={t('contains')} hint={t(isOfOne ? 'containsHint' : 'needsOne')}>
        <Input
          value={typed}
          maxLength={200}
          autoComplete="off"
          disabled={!isOfOne}
          onChange={({ target }) => setTyped(target.value)}
        />
      </Field>
    </OperationDialog>
  );
}

interface OperationMenuProps {
  kinds: Kind[];
  query: ListAction['query'];
  /** Those of the organization in view, if there is only one. */
  endpoints: EndpointLabel[];
}

/** The actions on all that the events list shows, on every page of it. */
export function OperationMenu({ kinds, query, endpoints }: OperationMenuProps): ReactNode {
  const t = useTranslations('operations');
  const [kind, setKind] = useState<Kind | null>(null);
  if (kinds.length === 0) return null;

  const common = { query, onClose: () => setKind(null) };
  const trigger = (
    <Button>
      {t('menu')}
      <ChevronDown />
    </Button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        {kinds.map((each) => {
          const Icon = icons[each];
          return (
            <MenuItem key={each} danger={each === 'erase'} onSelect={() => setKind(each)}>
              <Icon />
              {t(`${each}.confirm`)}…
            </MenuItem>
          );
        })}
      </Menu>
      {(kind === 'recover' || kind === 'replay') && (
        <SendDialog {...common} kind={kind} endpoints={endpoints} />
      )}
      {kind === 'withdraw' && <OperationDialog action={{ kind, query }} onClose={common.onClose} />}
      {kind === 'erase' && <EraseDialog {...common} kind={kind} />}
    </>
  );
}
