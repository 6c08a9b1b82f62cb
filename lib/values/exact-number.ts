// JSON numbers by their digits, as a double would take 2^53 + 1 for 2^53, and 1e400 for 1e401.

/** The number `sign * 0.digits * 10^exponent`, without a zero at either end of its digits. */
interface Decimal {
  sign: -1 | 0 | 1;
  digits: string;
  exponent: bigint;
}

export function isNumberJson(json: string): boolean {
  return /^[\d-]/.test(json);
}

function readDecimal(json: string): Decimal {
  const [mantissa = '', exponent = '0'] = json.toLowerCase().split('e');
  const [whole = '', fraction = ''] = mantissa.split('.');
  const digits = whole + fraction;
  const first = digits.search(/[1-9]/);
  if (first === -1) return { sign: 0, digits: '', exponent: 0n };

  let end = digits.length;
  while (digits[end - 1] === '0') end -= 1;
  return {
    sign: json.startsWith('-') ? -1 : 1,
    digits: digits.slice(first, end),
    exponent: BigInt(exponent) + BigInt(whole.length - first),
  };
}

/** Spells `1.50`, `1.5` and `15e-1` alike, without rounding. */
export function plainNumber(json: string): string {
  const { sign, digits, exponent } = readDecimal(json);
  return sign === 0 ? '0' : `${sign < 0 ? '-' : ''}0.${digits}e${exponent}`;
}

/** Below zero if the first is smaller, zero if they are equal, and above zero if it is larger. */
export function compareNumbers(firstJson: string, secondJson: string): number {
  if (firstJson === secondJson) return 0;
  const [first, second] = [readDecimal(firstJson), readDecimal(secondJson)];
  if (first.sign !== second.sign) return first.sign - second.sign;
  if (first.exponent !== second.exponent) {
    return first.exponent < second.exponent ? -first.sign : first.sign;
  }
  if (first.digits === second.digits) return 0;
  return first.digits < second.digits ? -first.sign : first.sign;
}
