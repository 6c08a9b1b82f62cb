/** A Prisma filter for a column that has this text in it, in any case. */
export function containsText(text: string): { contains: string; mode: 'insensitive' } {
  // Prisma hands the text to LIKE as it is.
  return { contains: text.replace(/[\\%_]/g, '\\$&'), mode: 'insensitive' };
}
