// An event's data is always a JSON object, which filters, batches and pages rely on. A body that is
// any other text travels inside one, and is taken out when the data is sent alone.

const OPENING = '{"postbode:raw":"';

export function isJsonObject(text: string): boolean {
  if (!text.trimStart().startsWith('{')) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The data that is sent as exactly this text. */
export function dataOfBody(body: string): string {
  const isOwnData = body === body.trim() && !body.startsWith(OPENING) && isJsonObject(body);
  return isOwnData ? body : JSON.stringify({ 'postbode:raw': body });
}

export function bodyOfData(data: string): string {
  if (!data.startsWith(OPENING)) return data;
  const [member, ...others] = Object.values(JSON.parse(data) as object);
  return others.length === 0 && typeof member === 'string' ? member : data;
}
