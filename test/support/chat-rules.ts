// Each service's documented rules, written apart from the code that has to meet them.
import { z } from 'zod';
import type { ChatFormat } from '@/lib/values/vocabulary';

export interface ChatPost {
  /** What a reader sees. */
  text: string;
  /** What would notify someone. */
  pings: string[];
  links: string[];
}

function matches(text: string, pattern: RegExp) {
  return [...text.matchAll(pattern)].map((match) => match[1] ?? match[0]);
}

const slackText = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('plain_text'),
    text: z.string().min(1).max(3000),
    emoji: z.boolean().optional(),
  }),
  z.strictObject({
    type: z.literal('mrkdwn'),
    text: z.string().min(1).max(3000),
    verbatim: z.boolean().optional(),
  }),
]);

const slackBlock = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('section'), text: slackText }),
  z.strictObject({ type: z.literal('context'), elements: z.array(slackText).min(1).max(10) }),
]);

const slackMessage = z.object({
  text: z.string().min(1).max(4000),
  blocks: z.array(slackBlock).max(50).default([]),
});

function readSlack(body: string): ChatPost {
  const { text, blocks } = slackMessage.parse(JSON.parse(body));
  const parts = blocks.flatMap((block) => (block.type === 'section' ? block.text : block.elements));
  const shown = parts.map((part) => part.text).join('\n') || text;
  const guessing = parts.filter((part) => part.type === 'mrkdwn' && !part.verbatim);
  return {
    text: shown.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
    pings: [
      ...matches(`${text}\n${shown}`, /<[!@][^>]*>/g),
      ...guessing.flatMap((part) => matches(part.text, /@(?:channel|here|everyone)/g)),
    ],
    links: matches(shown, /<(https?:[^|>]+)/g),
  };
}

const discordMessage = z.object({
  content: z.string().min(1).max(2000),
  allowed_mentions: z.object({ parse: z.array(z.string()) }).optional(),
});

function readDiscord(body: string): ChatPost {
  const { content, allowed_mentions } = discordMessage.parse(JSON.parse(body));
  const markup = content.replace(/```.*?```/gs, '').replace(/\\./g, '');
  const mayPing = allowed_mentions?.parse.length !== 0;
  return {
    text: content,
    pings: mayPing ? matches(content, /@everyone|@here|<@[!&]?\d+>/g) : [],
    links: matches(markup, /https?:\/\/[^\s>)]+/g),
  };
}

const textRun = z.object({ type: z.literal('TextRun'), text: z.string().min(1) });

const adaptiveCard = z.object({
  type: z.literal('AdaptiveCard'),
  version: z.enum(['1.2', '1.3', '1.4', '1.5']),
  msteams: z.object({ entities: z.array(z.object({ text: z.string() })).optional() }).optional(),
  body: z.array(
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('TextBlock'), text: z.string() }),
      z.object({ type: z.literal('RichTextBlock'), inlines: z.array(textRun).min(1) }),
    ]),
  ),
  actions: z.array(z.object({ type: z.literal('Action.OpenUrl'), url: z.url() })).default([]),
});

const teamsMessage = z.object({
  type: z.literal('message'),
  attachments: z.tuple([
    z.object({
      contentType: z.literal('application/vnd.microsoft.card.adaptive'),
      content: adaptiveCard,
    }),
  ]),
});

function readTeams(body: string): ChatPost {
  if (Buffer.byteLength(body) > 28_000) throw new Error('The message is over 28 KB.');
  const card = teamsMessage.parse(JSON.parse(body)).attachments[0].content;
  const texts = card.body.flatMap<{ text: string }>((block) =>
    'text' in block ? [block] : block.inlines,
  );
  const markdown = card.body.map((block) => ('text' in block ? block.text : '')).join('\n');
  return {
    text: texts.map(({ text }) => text.replace(/\{\{(DATE|TIME)\(.*?\)\}\}/g, '')).join('\n'),
    pings: card.msteams?.entities?.map((entity) => entity.text) ?? [],
    links: [...matches(markdown, /\]\((.*?)\)/g), ...card.actions.map((action) => action.url)],
  };
}

/** Each throws for a body that the service would not post. */
export const readChatPost: Record<ChatFormat, (body: string) => ChatPost> = {
  slack: readSlack,
  discord: readDiscord,
  teams: readTeams,
};

export const chatLimits: Record<ChatFormat, { posts: number; windowMs: number }> = {
  slack: { posts: 1, windowMs: 1000 },
  discord: { posts: 30, windowMs: 60_000 },
  teams: { posts: 25, windowMs: 300_000 },
};
