import type { Brand } from '@/lib/catalog';
import { escapeHtml } from '@/lib/values/html';
import { DEFAULT_COLOR, paletteOf } from '@/lib/values/palette';
import type { OutgoingMail } from './mailer';

/** All of it plain text. */
export interface MailWording {
  locale: string;
  subject: string;
  paragraphs: string[];
  link: { label: string; url: string };
  footer: string;
}

/** Whom a mail is from: a product, or the installation itself. */
export interface MailSender {
  name: string;
  brand: Brand;
  /** What the link to `brand.supportUrl` is called. */
  helpLabel: string;
}

/** A line break in a name must not start a header, or a line that passes for ours. */
function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ');
}

function asHtml(text: string): string {
  return escapeHtml(oneLine(text));
}

// Mail programs drop style sheets, so each element carries its own style.
const styles = {
  body: 'margin:0;padding:32px 16px;background:#f8f8fa;color:#18181d;font:15px/1.55 system-ui,Segoe UI,Arial,sans-serif;word-break:break-word',
  sender: 'max-width:520px;margin:0 auto 16px;font-size:16px;font-weight:600',
  logo: 'margin-right:10px;padding:2px;background:#fff;border-radius:6px;vertical-align:middle',
  card: 'max-width:520px;margin:0 auto;padding:28px;background:#fff;border:1px solid #e5e5ea;border-radius:12px',
  heading: 'margin:0 0 16px;font-size:18px;line-height:1.35',
  button:
    'display:inline-block;margin-top:8px;padding:10px 18px;border-radius:8px;font-weight:600;text-decoration:none',
  footer: 'max-width:520px;margin:16px auto 0;color:#5f5f6c;font-size:13px',
};

/** The common mail programs show these as a broken image. */
const UNSHOWN_LOGO = /^data:image\/(svg|webp)|\.(svg|webp)($|[?#])/i;

function senderHtml({ name, brand: { logo, homeUrl } }: MailSender): string {
  const isShown = logo !== undefined && !UNSHOWN_LOGO.test(logo);
  const image = isShown
    ? `<img src="${asHtml(logo)}" alt="" height="28" style="${styles.logo}">`
    : '';
  if (homeUrl === undefined) return image + asHtml(name);
  return `<a href="${asHtml(homeUrl)}" style="color:inherit;text-decoration:none">${image}${asHtml(name)}</a>`;
}

function helpHtml({ brand: { supportUrl }, helpLabel }: MailSender): string {
  if (supportUrl === undefined) return '';
  return ` <a href="${asHtml(supportUrl)}" style="color:inherit">${asHtml(helpLabel)}</a>`;
}

function toHtml(wording: MailWording, sender: MailSender): string {
  const { locale, subject, paragraphs, link, footer } = wording;
  const palette = paletteOf(sender.brand.color ?? DEFAULT_COLOR, 'light');
  const button = `${styles.button};background:${palette['accent-fill']};color:${palette['on-accent']}`;
  return `<!doctype html>
<html lang="${locale}">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width"></head>
<body style="${styles.body}">
<p style="${styles.sender}">${senderHtml(sender)}</p>
<div style="${styles.card}">
<h1 style="${styles.heading}">${asHtml(subject)}</h1>
${paragraphs.map((paragraph) => `<p>${asHtml(paragraph)}</p>`).join('\n')}
<a href="${asHtml(link.url)}" style="${button}">${asHtml(link.label)}</a>
</div>
<p style="${styles.footer}">${asHtml(footer)}${helpHtml(sender)}</p>
</body>
</html>
`;
}

export function layOutMail(wording: MailWording, sender: MailSender): Omit<OutgoingMail, 'to'> {
  const { subject, paragraphs, link, footer } = wording;
  const blocks = [...paragraphs.map(oneLine), `${link.label}:\n${link.url}`, oneLine(footer)];
  const { supportUrl } = sender.brand;
  if (supportUrl !== undefined) blocks.push(`${sender.helpLabel}: ${supportUrl}`);
  return {
    senderName: oneLine(sender.name),
    subject: oneLine(subject),
    text: `${blocks.join('\n\n')}\n`,
    html: toHtml(wording, sender),
  };
}
