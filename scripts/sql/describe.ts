// Has PostgreSQL parse and plan a statement, and say which columns it would return.
import type pg from 'pg';

export interface Column {
  name: string;
  /** PostgreSQL's name of the type, or of an array's items. */
  type: string;
  isArray: boolean;
  /** Those of an enum. */
  labels: string[] | null;
}

const HAS_PLAN = /^[\s(]*(SELECT|WITH|INSERT|UPDATE|DELETE|VALUES)\b/i;
/** The names in these are looked up only when they run. */
const MUST_RUN = /^\s*(LOCK|SET|ANALYZE|TRUNCATE)\b/i;

interface Parsed {
  fields: pg.FieldDef[];
  parameterCount: number;
}

/** node-postgres has no call that describes without running, but lets an object speak for itself. */
function parse(client: pg.Client, text: string): Promise<Parsed> {
  return new Promise((resolve, reject) => {
    const parsed: Parsed = { fields: [], parameterCount: 0 };
    const noteParameters = ({ parameterCount }: Parsed): number =>
      (parsed.parameterCount = parameterCount);
    client.query({
      submit(connection: pg.Connection) {
        connection.removeAllListeners('parameterDescription');
        connection.once('parameterDescription', noteParameters);
        connection.parse({ name: 'checked', text, types: [] }, false);
        connection.describe({ type: 'S', name: 'checked' }, false);
        connection.sync();
      },
      handleRowDescription: ({ fields }: Parsed) => (parsed.fields = fields),
      handleReadyForQuery: () => resolve(parsed),
      handleError: reject,
    });
  });
}

async function readColumns(client: pg.Client, fields: pg.FieldDef[]): Promise<Column[]> {
  const { rows } = await client.query<Column>(
    `SELECT field.name, item.typname AS type, own.typcategory = 'A' AS "isArray",
       (SELECT array_agg(enumlabel::text) FROM pg_enum WHERE enumtypid = item.oid) AS labels
     FROM unnest($1::text[], $2::oid[]) field (name, type)
     JOIN pg_type own ON own.oid = field.type
     JOIN pg_type item ON item.oid = CASE own.typcategory WHEN 'A' THEN own.typelem ELSE own.oid END`,
    [fields.map((field) => field.name), fields.map((field) => field.dataTypeID)],
  );
  return rows;
}

/** Rejects with PostgreSQL's error if the statement does not fit the schema. Changes nothing. */
export async function describeStatement(client: pg.Client, text: string): Promise<Column[]> {
  await client.query('BEGIN; SET LOCAL plan_cache_mode = force_generic_plan');
  try {
    const { fields, parameterCount } = await parse(client, text);
    // Only the planner finds out that no unique index fits an ON CONFLICT.
    const nulls = parameterCount === 0 ? '' : `(${Array(parameterCount).fill('NULL').join()})`;
    if (HAS_PLAN.test(text)) await client.query(`EXPLAIN EXECUTE checked ${nulls}`);
    if (MUST_RUN.test(text)) await client.query(text);
    return await readColumns(client, fields);
  } finally {
    await client.query('ROLLBACK; DEALLOCATE ALL');
  }
}
