import type { Locale } from '@/lib/values/locale';
import { de } from './de';
import { en } from './en';
import { nl } from './nl';

export type Messages = typeof en;

export const messages: Record<Locale, Messages> = { en, nl, de };

declare module 'next-intl' {
  interface AppConfig {
    Locale: Locale;
    Messages: Messages;
  }
}
