import { LINK_LABEL, linesOf, type ChatCard, type ChatService } from './card';

const MAX_SECTION_LENGTH = 3000;

/** Mentions and links are written in angle brackets, so without those there are none. */
function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function plainText(text: string): object {
  return { type: 'plain_text', text: escape(text), emoji: false };
}

/** `verbatim` keeps Slack from finding mentions and links by itself. */
function markup(text: string): object {
  return { type: 'mrkdwn', text, verbatim: true };
}

const listOf = (card: ChatCard): string => linesOf(card).join('\n');

export const slack: ChatService = {
  recognizes: ({ hostname, pathname }) =>
    /^hooks\.slack(-gov)?\.com$/.test(hostname) && pathname.startsWith('/services/'),

  // Slack takes one a second.
  ratePerMinute: 50,

  fits: (card) => escape(listOf(card)).length <= MAX_SECTION_LENGTH,

  payload(card, link) {
    const list = listOf(card);
    const footer = [...card.notes.map(plainText), markup(`<${escape(link)}|${LINK_LABEL}>`)];
    return {
      // What a notification shows.
      text: escape(card.title),
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
      blocks: [
        { type: 'section', text: markup(`*${escape(card.title)}*`) },
        ...(list === '' ? [] : [{ type: 'section', text: plainText(list) }]),
        { type: 'context', elements: footer },
      ],
    };
  },
};
