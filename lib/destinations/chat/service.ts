import type { ChatCard } from './card';

/** What sets one chat service apart. */
export interface ChatService {
  /** Whether this is one of the service's incoming webhooks. */
  recognizes(url: URL): boolean;
  /** Whether the card is within the service's size limit. */
  fits(card: ChatCard, link: string): boolean;
  payload(card: ChatCard, link: string): object;
}

/** Put between characters that would together be markup. */
export const ZERO_WIDTH_SPACE = '\u200b';
