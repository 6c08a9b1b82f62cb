import { Webhook } from 'lucide-react';
import { useNow, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { chatCard, linesOf, LINK_LABEL } from '@/lib/destinations/browser';
import type { Message } from '@/lib/destinations';
import { addMs, floorTo, MINUTE } from '@/lib/values/time';
import { matchesType } from '@/lib/values/type-choice';
import type { ChatFormat } from '@/lib/values/vocabulary';
import type { ProductOffer } from '../product-offer';
import { useSetup } from '../setup-context';
import { modeOf, type Draft } from './draft';

const SAMPLE_COUNT = 42;

/** A made-up message for these settings, or null while no type is chosen. */
function sampleMessage(product: ProductOffer, draft: Draft, now: Date): Message | null {
  const chosen = product.types.filter(
    ({ name }) => draft.allTypes || draft.types.some((choice) => matchesType(choice, name)),
  );
  const events = chosen.map(({ name }) => {
    return { id: 'evt_…', type: name, at: now, data: product.previewExamples.get(name) ?? '{}' };
  });
  const [event] = events;
  if (event === undefined) return null;

  const mode = modeOf(product, draft);
  if (mode === 'event') return { kind: 'event', event, livemode: draft.environment === 'live' };
  if (mode === 'batch') return { kind: 'batch', id: '', events, dropped: 0 };

  const span = (draft.summaryMinutes ?? 1) * MINUTE;
  const to = floorTo(now, span);
  const counts = new Map(product.types.map(({ name }) => [name, 0]));
  chosen.forEach(({ name }, index) => counts.set(name, Math.ceil(SAMPLE_COUNT / (index + 1))));
  return { kind: 'summary', id: '', from: addMs(to, -span), to, counts };
}

/** Worded by the code that words the real messages. */
export function ChatPreview({ draft, format }: { draft: Draft; format: ChatFormat }): ReactNode {
  const t = useTranslations('setup');
  const { product } = useSetup();
  const message = sampleMessage(product, draft, useNow());
  if (message === null) return null;

  const card = chatCard(format, product.chat, message, '');
  return (
    <figure>
      <figcaption className="mb-1.5 font-medium">
        {t('form.preview', { service: t(`format.${format}`) })}
      </figcaption>
      <div lang="en" className="flex gap-3 rounded-lg border bg-canvas p-3.5">
        <span className="flex size-8 shrink-0 items-center justify-center rounded-lg bg-accent-fill text-on-accent">
          <Webhook />
        </span>
        <div className="min-w-0 space-y-1 text-[0.8125rem] wrap-anywhere">
          <p className="font-semibold">{card.title}</p>
          <p className="whitespace-pre-line">{linesOf(card).join('\n')}</p>
          <p className="text-xs text-muted">
            {card.notes.join(' · ')} · <span className="text-accent-ink">{LINK_LABEL}</span>
          </p>
        </div>
      </div>
    </figure>
  );
}
