import { Send } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { TestQueued } from '@/components/polling/notices';
import { Button } from '@/components/ui/button';
import { CodeBlock } from '@/components/ui/code-block';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, Select } from '@/components/ui/field';
import { Form, SubmitButton } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { deliveryPath } from '@/lib/values/paths';
import type { EndpointView, TestResult } from '@/lib/endpoints';
import { testAction } from '../actions';
import { useSetup } from '../setup-context';
import { EndpointLine } from './endpoint-line';
import { useResultText } from './use-result-text';

function Result({ result }: { result: TestResult }): ReactNode {
  const t = useTranslations('setup.test');
  const resultText = useResultText();
  const { ok, durationMs, status, response, deliveryId } = result;
  if (ok && status === null) return <TestQueued />;

  return (
    <>
      <Notice tone={ok ? 'success' : 'danger'} title={resultText(result)}>
        {t(ok ? 'delivered' : 'failed', { ms: durationMs })}{' '}
        {status !== null && !response && t('noBody')}{' '}
        <Link href={deliveryPath(deliveryId)} prefetch={false} className="link">
          {t('view')}
        </Link>
      </Notice>
      {response && <CodeBlock wrap label={t('answer')} code={response} />}
    </>
  );
}

function ExampleField(): ReactNode {
  const t = useTranslations('setup.test');
  const examples = useSetup().product.typesWithExample;
  if (examples.length === 0) return null;

  return (
    <Field name="event_type" label={t('next')} hint={t('exampleHint')}>
      <Select>
        <option value="">{t('plain')}</option>
        {examples.map((name) => (
          <option key={name} value={name}>
            {t('example', { type: name })}
          </option>
        ))}
      </Select>
    </Field>
  );
}

/** One click sends a plain test. The dialog with its result can send more, examples too. */
export function SendTest({ endpoint }: { endpoint: EndpointView }): ReactNode {
  const t = useTranslations();
  const test = useAction(testAction);
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);

  function send(eventType: unknown): void {
    test.reset();
    test.run(endpoint.id, { event_type: eventType || null });
    setOpen(true);
  }

  return (
    <>
      <Button size="sm" onClick={() => send(null)}>
        <Send />
        {t('setup.test.action')}
      </Button>
      {isOpen && (
        <Dialog
          title={t('setup.test.action')}
          description={<EndpointLine endpoint={endpoint} />}
          onClose={close}
        >
          <Form state={test} onSubmit={(values) => send(values.get('event_type'))}>
            <div aria-live="polite" className="flex flex-col gap-4 empty:hidden">
              {test.pending && <Notice>{t('setup.test.sending')}</Notice>}
              {!test.pending && test.data && <Result result={test.data} />}
            </div>
            <ExampleField />
            <DialogActions>
              <Button onClick={close}>{t('common.done')}</Button>
              <SubmitButton>{t('setup.test.again')}</SubmitButton>
            </DialogActions>
          </Form>
        </Dialog>
      )}
    </>
  );
}
