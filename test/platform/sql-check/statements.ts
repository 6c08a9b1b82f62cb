// Statements for the check to judge. Each is on one line, which a test finds by its name.
import { Prisma, type Queryable as Db, type RawSql } from '@/lib/platform/database/database';

const from = Prisma.sql`FROM users`;
type Rows<Value> = { a: Value }[];

export const statements = {
  right: (db: Db) => db.$queryRaw<Rows<string>>`SELECT email AS a FROM users WHERE id = ${'1'}`,
  wrongColumn: (db: Db) => db.$executeRaw`UPDATE users SET emial = ''`,
  wrongTable: (db: Db) => db.$executeRaw`LOCK TABLE user_list`,
  noIndex: (db: Db) => db.$executeRaw`INSERT INTO users SELECT ON CONFLICT (created_at) DO NOTHING`,
  wrongType: (db: Db) => db.$queryRaw<Rows<number>>`SELECT email AS a FROM users`,
  wrongName: (db: Db) => db.$queryRaw<Rows<string>>`SELECT email FROM users`,
  wrongLabel: (db: Db) => db.$queryRaw<Rows<'king'>>`SELECT staff_role AS a FROM users`,
  wrongItems: (db: Db) => db.$queryRaw<Rows<string[]>>`SELECT ARRAY[1] AS a`,
  noRowType: (db: Db) => db.$queryRaw`SELECT email FROM users`,
  countInPrisma: (db: Db) => db.$queryRaw<Rows<bigint>>`SELECT count(*) AS a FROM users`,
  countInPg: (db: RawSql) => db.$queryRaw<Rows<bigint>>`SELECT count(*) AS a FROM users`,
  neverRun: (db: Db) => db.$queryRaw<Rows<string>>`SELECT email AS a ${from}`,
  runRight: (db: Db) => db.$queryRaw<Rows<string | null>>`SELECT max(email) AS a ${from}`,
  runWrong: (db: RawSql) => db.$queryRaw<Rows<Date>>`SELECT email AS a ${from}`,
  runNull: (db: Db) => db.$queryRaw<Rows<string>>`SELECT max(email) AS a ${from}`,
};
