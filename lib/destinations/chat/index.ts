// Imports nothing of Node, as the dashboard previews with it.
import type { Message } from '../message';
import type { ChatFormat, EndpointFormat } from '@/lib/values/vocabulary';
import { toCard, type ChatCard, type ChatProduct, type ChatService } from './card';
import { discord } from './discord';
import { slack } from './slack';
import { teams } from './teams';

export const chatServices: Record<ChatFormat, ChatService> = { slack, discord, teams };

/** What the message says in this service: as many of its lines as fit. */
export function chatCard(
  format: ChatFormat,
  product: ChatProduct,
  message: Message,
  link: string,
): ChatCard {
  let card = toCard(product, message);
  while (card.lines.length > 0 && !chatServices[format].fits(card, link)) {
    card = { ...card, lines: card.lines.slice(0, -1), omitted: card.omitted + 1 };
  }
  return card;
}

export function chatBody(
  format: ChatFormat,
  product: ChatProduct,
  message: Message,
  link: string,
): string {
  return JSON.stringify(
    chatServices[format].payload(chatCard(format, product, message, link), link),
  );
}

function findFormat(
  typed: string,
  matches: (service: ChatService, url: URL) => boolean | undefined,
): ChatFormat | null {
  const visible = typed.replace(/[\s\p{Cf}]/gu, '');
  if (!URL.canParse(visible)) return null;
  const url = new URL(visible);
  const formats = Object.keys(chatServices) as ChatFormat[];
  return formats.find((format) => matches(chatServices[format], url)) ?? null;
}

/** The format of an endpoint for which none is chosen. Takes a URL as typed so far. */
export function suggestFormat(typed: string): EndpointFormat {
  return findFormat(typed, (service, url) => service.recognizes(url)) ?? 'json';
}

/** The chat service that this URL may belong to, where only its owner can tell. */
export function formatToAskAbout(typed: string): ChatFormat | null {
  return findFormat(typed, (service, url) => service.mayRecognize?.(url));
}
