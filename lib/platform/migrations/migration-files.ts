import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../package-root';

export interface Migration {
  name: string;
  sql: string;
  checksum: string;
}

/** Oldest first. */
export function readMigrations(folder = join(packageRoot(), 'prisma', 'migrations')): Migration[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .sort()
    .map((name) => {
      // Git may have checked the file out with other line ends.
      const sql = readFileSync(join(folder, name, 'migration.sql'), 'utf8').replaceAll(
        '\r\n',
        '\n',
      );
      return { name, sql, checksum: createHash('sha256').update(sql).digest('hex') };
    });
}
