import { LINK_LABEL, linesOf, ZERO_WIDTH_SPACE, type ChatCard, type ChatService } from './card';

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

  // Discord takes 30 a minute.
  ratePerMinute: 25,

  // Without `wait=true`, Discord reports success for a message that it then loses.
  postUrl(url) {
    const [path, query = ''] = url.split(/\?(.*)/);
    const others = query.split('&').filter((pair) => pair !== '' && !pair.startsWith('wait='));
    return `${path}?${[...others, 'wait=true'].join('&')}`;
  },

  fits: (card, link) => contentOf(card, link).length <= MAX_CONTENT_LENGTH,

  payload: (card, link) => ({
    content: contentOf(card, link),
    allowed_mentions: { parse: [] },
    flags: SUPPRESS_EMBEDS,
  }),
};
