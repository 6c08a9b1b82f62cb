import { Prisma } from './database';

/**
 * Makes a table of many objects for one statement, such as
 * `SELECT * FROM ${jsonRows(pets, { id: 'int', bornAt: 'timestamptz' })} pet`.
 * Members that are not named are left out. They travel as one JSON parameter, which costs far less
 * than a parameter per value.
 */
export function jsonRows<Item extends object>(
  items: readonly Item[],
  columns: { [Name in keyof Item & string]?: string },
): Prisma.Sql {
  const definitions = Object.entries(columns).map(([name, type]) => `"${name}" ${String(type)}`);
  const json = JSON.stringify(items, Object.keys(columns));
  return Prisma.sql`(
    SELECT * FROM json_to_recordset(${json}::json) AS item(${Prisma.raw(definitions.join(', '))})
  )`;
}
