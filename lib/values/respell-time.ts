// Standard libraries print a time in many ways that are nearly RFC 3339. Those that name a moment
// beyond doubt are respelled here. `01/02/2027`, and a zone such as `CST` without an offset, do not.

const MONTHS = ['JAN', 'FEB', 'MAR', 'APR', 'MAY', 'JUN', 'JUL', 'AUG', 'SEP', 'OCT', 'NOV', 'DEC'];

/** `Fri, 1 Jan 2027 12:00:00 +0100`, as in mail and HTTP. */
const DAY_FIRST = /^(?:[A-Z]{3,9}, )?(\d\d?)[ -]([A-Z]{3})[ -](\d{4}) /;

/** Java leaves out seconds that are zero. */
const CLOCK = /^(\d{4})-?(\d\d)-?(\d\d)[T ](\d\d):?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)? ?/;

/** After the offset, Java may name the region, and Go names the zone and its monotonic clock. */
const ZONE =
  /^(?:Z|UTC|GMT|([+-]\d\d):?(\d\d)?(?: [A-Z]+| [+-]\d+)?)(?:\[[\w/+:-]+\]| M=[+-][\d.]+)?$/;

function toYearFirst(_match: string, day: string, monthName: string, year: string): string {
  const month = String(MONTHS.indexOf(monthName) + 1);
  return `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}T`;
}

/** Gives RFC 3339 if it knows the spelling, and else the text as it was. It checks no ranges. */
export function respellTime(written: string): string {
  const text = written.trim().toUpperCase().replace(DAY_FIRST, toYearFirst);
  const clock = CLOCK.exec(text);
  const zone = clock && ZONE.exec(text.slice(clock[0].length));
  if (clock === null || zone === null) return written;

  const [, year, month, day, hour, minute, second = '00', fraction = '0'] = clock;
  const [, offsetHours = '+00', offsetMinutes = '00'] = zone;
  return `${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction}${offsetHours}:${offsetMinutes}`;
}
