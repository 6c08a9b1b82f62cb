import { LINK_LABEL, linesOf, ZERO_WIDTH_SPACE, type ChatCard, type ChatService } from './card';

/** Teams takes about 28 KB, which it counts in UTF-16 and with its own envelope. */
const MAX_PAYLOAD_LENGTH = 9000;

/** Unlike a TextBlock, a TextRun renders no Markdown. It does expand `{{DATE(…)}}`. */
function paragraph(text: string, style: object, spacing = 'None'): object {
  const inert = text.replace(/\{(?=\{)/g, `{${ZERO_WIDTH_SPACE}`);
  return { type: 'RichTextBlock', spacing, inlines: [{ type: 'TextRun', text: inert, ...style }] };
}

function paragraphs(lines: string[], style: object): object[] {
  return lines.map((line, index) => paragraph(line, style, index === 0 ? 'Small' : 'None'));
}

function payload(card: ChatCard, link: string): object {
  const content = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.4',
    msteams: { width: 'Full' },
    body: [
      paragraph(card.title, { weight: 'Bolder', size: 'Medium' }),
      ...paragraphs(linesOf(card), {}),
      ...paragraphs(card.notes, { isSubtle: true, size: 'Small' }),
    ],
    actions: [{ type: 'Action.OpenUrl', title: LINK_LABEL, url: link }],
  };
  return {
    type: 'message',
    attachments: [
      { contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content },
    ],
  };
}

export const teams: ChatService = {
  recognizes: ({ hostname, pathname }) =>
    hostname.endsWith('.webhook.office.com') ||
    (hostname.endsWith('.api.powerplatform.com') && pathname.includes('/triggers/manual/')),

  // Older Teams workflows have the same URLs as Azure's Logic Apps, which expect plain JSON.
  mayRecognize: ({ hostname }) => hostname.endsWith('.logic.azure.com'),

  // Teams takes 25 in five minutes, past which it accepts and drops.
  ratePerMinute: 4,

  fits: (card, link) => JSON.stringify(payload(card, link)).length <= MAX_PAYLOAD_LENGTH,

  payload,
};
