// Applies the migrations to a scratch database, and prints the SQL that would still be needed to
// reach prisma/schema.prisma. That SQL is also the way to write the next migration.
import { readFile } from 'node:fs/promises';
import { PrismaPg } from '@prisma/adapter-pg';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import type { SchemaEngine } from '@prisma/schema-engine-wasm';
import pg from 'pg';
import { withMigratedDatabase } from './with-migrated-database';

const SCHEMA_PATH = 'prisma/schema.prisma';

/** The adapter cannot read the catalog's types "char" and name[], so they pass as text and text[]. */
const STAND_IN_TYPES = new Map([
  [18, 25],
  [1003, 1009],
]);

class CatalogReadingClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config);
    this.connection.prependListener('rowDescription', ({ fields }: { fields: pg.FieldDef[] }) => {
      for (const field of fields) {
        field.dataTypeID = STAND_IN_TYPES.get(field.dataTypeID) ?? field.dataTypeID;
      }
    });
  }
}

/** The package's entry point imports its .wasm file, which Node cannot do without a flag. */
async function loadEngine(): Promise<typeof SchemaEngine> {
  const bindingsUrl = import.meta.resolve('@prisma/schema-engine-wasm/schema_engine_bg');
  const bindings = (await import(bindingsUrl)) as WebAssembly.ModuleImports & {
    SchemaEngine: typeof SchemaEngine;
    __wbg_set_wasm(exports: WebAssembly.Exports): void;
  };
  const wasm = await readFile(new URL('schema_engine_bg.wasm', bindingsUrl));
  const { instance } = await WebAssembly.instantiate(wasm, { './schema_engine_bg.js': bindings });
  bindings.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  return bindings.SchemaEngine;
}

async function missingSql(url: string): Promise<string | null> {
  const content = await readFile(SCHEMA_PATH, 'utf8');
  const files = [{ path: SCHEMA_PATH, content }];
  const pool = new pg.Pool({ connectionString: url, Client: CatalogReadingClient });
  try {
    const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaPg(pool, { schema: 'public' }));
    const Engine = await loadEngine();
    const engine = await Engine.new({ datamodels: [[SCHEMA_PATH, content]] }, () => {}, adapter);
    const { exitCode, stdout } = await engine.diff({
      from: { tag: 'schemaDatasource', files, configDir: 'prisma' },
      to: { tag: 'schemaDatamodel', files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? null : stdout;
  } finally {
    await pool.end();
  }
}

const sql = await withMigratedDatabase(missingSql);
if (sql === null) {
  console.error('The schema and the migrations agree.');
} else {
  console.error(
    'The migrations lack the SQL below. Put it in a new folder of prisma/migrations.\n',
  );
  console.log(sql);
  process.exitCode = 1;
}
