import { LINK_LABEL, linesOf, type ChatCard } from './card';
import { ZERO_WIDTH_SPACE, type ChatService } from './service';

const MAX_CONTENT_LENGTH = 2000;
const SUPPRESS_EMBEDS = 1 << 2;
const FENCE = '```';

function escape(text: string): string {
  return text.replace(/[\\*_~`|[\]<>]/g, '\\$&');
}

/** In a code block nothing is markup, apart from the backticks that would end it. */
function codeBlock(lines: string[]): string[] {
  if (lines.length === 0) return [];
  return [FENCE, lines.join('\n').replace(/`(?=`)/g, `\`${ZERO_WIDTH_SPACE}`), FENCE];
}

function contentOf(card: ChatCard, link: string): string {
  return [
    `**${escape(card.title)}**`,
    ...codeBlock(linesOf(card)),
    ...card.notes.map(escape),
    `[${LINK_LABEL}](<${link}>)`,
  ].join('\n');
}

export const discord: ChatService = {
  recognizes: ({ hostname, pathname }) =>
    /^((ptb|canary)\.)?discord(app)?\.com$/.test(hostname) &&
    /^\/api\/(v\d+\/)?webhooks\/[^/]+\/[^/]+\/?$/.test(pathname),

  fits: (card, link) => contentOf(card, link).length <= MAX_CONTENT_LENGTH,

  payload: (card, link) => ({
    content: contentOf(card, link),
    allowed_mentions: { parse: [] },
    flags: SUPPRESS_EMBEDS,
  }),
};
