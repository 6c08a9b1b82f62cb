import { createHmac, timingSafeEqual } from 'node:crypto';

// body: the raw bytes of the request, before any JSON parser has read them.
// headers: as in Node's request.headers.
export function verify(body, headers, secret) {
  const header = headers['acme-signature'] ?? '';
  const parts = header.split(',').map((part) => part.trim());
  const time = parts.find((part) => /^t=\d{1,12}$/.test(part))?.slice(2);
  if (!secret || !time || Math.abs(Date.now() / 1000 - Number(time)) > 300) return false;

  const hex = createHmac('sha256', secret).update(`${time}.`).update(body).digest('hex');
  const expected = Buffer.from(`v1=${hex}`);
  // After a rotation there is a v1 for each secret that still signs.
  return parts
    .map((part) => Buffer.from(part))
    .some((part) => part.length === expected.length && timingSafeEqual(part, expected));
}
