/** Takes "1,000" and "1.000" for a thousand. What is no whole number stays text, to be refused. */
export function readWholeNumber(typed: string): number | string {
  const text = typed.trim();
  return /^(\d+|[1-9]\d{0,2}([.,\s]\d{3})+)$/.test(text) ? Number(text.replace(/\D/g, '')) : text;
}
