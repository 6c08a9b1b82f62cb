import { Prisma } from './database';

/** JSON.stringify could do both, but is several times slower with a list of names or a Date. */
function pick<Item>(items: readonly Item[], names: (keyof Item)[]): object[] {
  const spelled = new Map<number, string>();
  function spell(time: Date): string {
    const text = spelled.get(time.getTime()) ?? time.toISOString();
    spelled.set(time.getTime(), text);
    return text;
  }

  return items.map((item) => {
    const row: Partial<Record<keyof Item, unknown>> = {};
    for (const name of names) {
      const value = item[name];
      row[name] = value instanceof Date ? spell(value) : value;
    }
    return row;
  });
}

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
  const json = JSON.stringify(pick(items, Object.keys(columns) as (keyof Item)[]));
  return Prisma.sql`(
    SELECT * FROM json_to_recordset(${json}::json) AS item(${Prisma.raw(definitions.join(', '))})
  )`;
}
