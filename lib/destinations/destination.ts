// All that differs between the formats of an endpoint. Other features ask here, and compare no
// format themselves. It imports nothing of Node, as the dashboard's form asks too.
import type { AttemptResult } from './attempt';
import { chatBody, chatServices } from './chat';
import { jsonBody } from './json-body';
import type { Message } from './message';
import type { Product } from '@/lib/catalog';
import type { ChatFormat, EndpointFormat } from '@/lib/values/vocabulary';

/**
 * What an attempt means. `throttled` asks for a wait, and is no fault of the endpoint. `gone` says
 * that the webhook has been deleted, so that no retry can succeed.
 */
export type Judgement = 'delivered' | 'failed' | 'throttled' | 'gone';

export interface Destination {
  /** `link` leads to the delivery's page in the dashboard. */
  writeBody(product: Product, message: Message, link: string): string;
  /** Whether event and batch bodies follow from the stored events alone, and so are not stored. */
  isRebuilt: boolean;
  /** Whether people read it, rather than a program that checks signatures. */
  isChat: boolean;
  /** The most that the destination takes, whatever the endpoint's own limit. */
  ratePerMinute: number | null;
  /** Where to post, given the saved URL. */
  postUrl(url: string): string;
  judge(result: AttemptResult): Judgement;
}

const json: Destination = {
  writeBody: jsonBody,
  isRebuilt: true,
  isChat: false,
  ratePerMinute: null,
  postUrl: (url) => url,
  judge: ({ cause }) => (cause === null ? 'delivered' : 'failed'),
};

function chat(format: ChatFormat): Destination {
  const service = chatServices[format];
  return {
    writeBody: (product, message, link) => chatBody(format, product, message, link),
    isRebuilt: false,
    isChat: true,
    ratePerMinute: service.ratePerMinute,
    postUrl: (url) => service.postUrl?.(url) ?? url,
    judge({ cause, status }) {
      if (cause === null) return 'delivered';
      if (status === 429) return 'throttled';
      return status === 404 || status === 410 ? 'gone' : 'failed';
    },
  };
}

const destinations: Record<EndpointFormat, Destination> = {
  json,
  slack: chat('slack'),
  discord: chat('discord'),
  teams: chat('teams'),
};

export function destinationOf(format: EndpointFormat): Destination {
  return destinations[format];
}

/** The same as `isChat`, for callers that need the narrower type. */
export function isChatFormat(format: EndpointFormat): format is ChatFormat {
  return destinations[format].isChat;
}
