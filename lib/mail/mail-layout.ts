/** All of it plain text. */
export interface MailWording {
  locale: string;
  subject: string;
  paragraphs: string[];
  link: { label: string; url: string };
  footer: string;
}

/** A line break in a name must not start a header, or a line that passes for ours. */
function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ');
}

function escapeHtml(text: string): string {
  return oneLine(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

// Mail programs drop style sheets, so each element carries its own style.
const styles = {
  body: 'margin:0;padding:32px 16px;background:#f8f8fa;color:#18181d;font:15px/1.55 system-ui,Segoe UI,Arial,sans-serif;word-break:break-word',
  card: 'max-width:520px;margin:0 auto;padding:28px;background:#fff;border:1px solid #e5e5ea;border-radius:12px',
  heading: 'margin:0 0 16px;font-size:18px;line-height:1.35',
  button:
    'display:inline-block;margin-top:8px;padding:10px 18px;background:#4f46e5;color:#fff;border-radius:8px;font-weight:600;text-decoration:none',
  footer: 'max-width:520px;margin:16px auto 0;color:#5f5f6c;font-size:13px',
};

function toHtml({ locale, subject, paragraphs, link, footer }: MailWording): string {
  return `<!doctype html>
<html lang="${locale}">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width"></head>
<body style="${styles.body}">
<div style="${styles.card}">
<h1 style="${styles.heading}">${escapeHtml(subject)}</h1>
${paragraphs.map((paragraph) => `<p>${escapeHtml(paragraph)}</p>`).join('\n')}
<a href="${escapeHtml(link.url)}" style="${styles.button}">${escapeHtml(link.label)}</a>
</div>
<p style="${styles.footer}">${escapeHtml(footer)}</p>
</body>
</html>
`;
}

export function layOutMail(wording: MailWording): { subject: string; text: string; html: string } {
  const { subject, paragraphs, link, footer } = wording;
  const blocks = [...paragraphs.map(oneLine), `${link.label}:\n${link.url}`, oneLine(footer)];
  return { subject: oneLine(subject), text: `${blocks.join('\n\n')}\n`, html: toHtml(wording) };
}
