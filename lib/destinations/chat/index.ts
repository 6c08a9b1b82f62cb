// Imports nothing of Node, as the dashboard previews with it.
import type { Message } from '../message';
import type { ChatFormat, EndpointFormat } from '@/lib/values/vocabulary';
import { toCard, type ChatCard, type ChatProduct } from './card';
import { discord } from './discord';
import type { ChatService } from './service';
import { slack } from './slack';
import { teams } from './teams';

const services: Record<ChatFormat, ChatService> = { slack, discord, teams };

/**
 * Evenly spaced, and a little under each limit to leave room for tests and jitter: Slack takes one
 * a second, Discord 30 a minute, and Teams 25 in five minutes, past which it accepts and drops.
 */
export const chatRatePerMinute: Record<ChatFormat, number> = { slack: 50, discord: 25, teams: 4 };

/** What the message says in this service: as many of its lines as fit. */
export function chatCard(
  format: ChatFormat,
  product: ChatProduct,
  message: Message,
  link: string,
): ChatCard {
  let card = toCard(product, message);
  while (card.lines.length > 0 && !services[format].fits(card, link)) {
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
  return JSON.stringify(services[format].payload(chatCard(format, product, message, link), link));
}

/** Takes a URL as typed so far. */
export function suggestFormat(url: string): EndpointFormat {
  const visible = url.replace(/[\s\p{Cf}]/gu, '');
  if (!URL.canParse(visible)) return 'json';
  const parsed = new URL(visible);
  const formats = Object.keys(services) as ChatFormat[];
  return formats.find((format) => services[format].recognizes(parsed)) ?? 'json';
}

/** Where to post. Without `wait=true`, Discord reports success for a message that it then loses. */
export function chatUrl(format: EndpointFormat, url: string): string {
  if (format !== 'discord') return url;
  const [path, query = ''] = url.split(/\?(.*)/);
  const others = query.split('&').filter((pair) => pair !== '' && !pair.startsWith('wait='));
  return `${path}?${[...others, 'wait=true'].join('&')}`;
}
