// Compares the columns that a statement returns with the row type that its caller declares.
import ts from 'typescript';
import type { Column } from './describe';
import type { Driver, Statement } from './record';

const { TypeFlags } = ts;
const NO_VALUE = TypeFlags.Null | TypeFlags.Undefined;

/** What a value arrives as, by the name of its type in PostgreSQL. */
const ARRIVES_AS: [types: string[], Record<Driver, string>][] = [
  [['text', 'varchar', 'bpchar', 'name', 'uuid'], { prisma: 'string', pg: 'string' }],
  [['int2', 'int4', 'float4', 'float8'], { prisma: 'number', pg: 'number' }],
  [['bool'], { prisma: 'boolean', pg: 'boolean' }],
  [['timestamptz'], { prisma: 'Date', pg: 'Date' }],
  [['int8'], { prisma: 'bigint', pg: 'string' }],
  [['numeric'], { prisma: 'Decimal', pg: 'string' }],
  [['bytea'], { prisma: 'Uint8Array', pg: 'Buffer' }],
];

function membersOf(type: ts.Type): ts.Type[] {
  return type.isUnion() ? type.types : [type];
}

function kindOf(type: ts.Type): string | undefined {
  if (type.isIntersection()) return type.types.map(kindOf).find(Boolean);
  if (type.flags & TypeFlags.StringLike) return 'string';
  if (type.flags & TypeFlags.NumberLike) return 'number';
  if (type.flags & TypeFlags.BooleanLike) return 'boolean';
  if (type.flags & TypeFlags.BigIntLike) return 'bigint';
  return type.getSymbol()?.name;
}

function fits(checker: ts.TypeChecker, declared: ts.Type, column: Column, driver: Driver): boolean {
  if (declared.flags & TypeFlags.Any) return false;
  // PostgreSQL does not know what is inside JSON.
  if (declared.flags & TypeFlags.Unknown || column.type.startsWith('json')) return true;

  const values = membersOf(declared).filter(({ flags }) => !(flags & NO_VALUE));
  return values.every((member) => {
    if (column.isArray) {
      // Neither driver takes an array of enums apart.
      const item = checker.isArrayLikeType(member) ? member.getNumberIndexType() : undefined;
      if (item === undefined || column.labels !== null) return false;
      return fits(checker, item, { ...column, isArray: false }, driver);
    }
    if (column.labels !== null) {
      if (member.isStringLiteral()) return column.labels.includes(member.value);
      return kindOf(member) === 'string';
    }
    const kind = ARRIVES_AS.find(([types]) => types.includes(column.type))?.[1][driver];
    const declaredKind = kindOf(member);
    if (kind === 'Buffer' && declaredKind === 'Uint8Array') return true;
    return kind !== undefined && kind === declaredKind;
  });
}

function compareColumn(
  checker: ts.TypeChecker,
  row: ts.Type,
  column: Column,
  { driver, nullColumns }: Statement,
): string[] {
  const { name } = column;
  const declared = membersOf(row).flatMap((member) => {
    const property = member.getProperty(name);
    return (property ? checker.getTypeOfSymbol(property) : member.getStringIndexType()) ?? [];
  });
  if (declared.length === 0) return [`The column "${name}" is not in the row type.`];

  const spelled = [...new Set(declared.map((type) => checker.typeToString(type)))].join(' | ');
  const isOnlyNull = declared.every((type) => type.flags & NO_VALUE);
  if (isOnlyNull || !declared.every((type) => fits(checker, type, column, driver))) {
    const type = column.type + (column.isArray ? '[]' : '');
    return [`The column "${name}" is ${type}, which ${driver} does not return as ${spelled}.`];
  }
  const takesNull = declared.some((type) =>
    checker.isTypeAssignableTo(checker.getNullType(), type),
  );
  // A union of rows may have one, for an outer join that found nothing, without this column.
  const isInEveryRow = declared.length === membersOf(row).length;
  if (nullColumns.includes(name) && isInEveryRow && !takesNull) {
    return [`The column "${name}" was null in a test, but is declared as ${spelled}.`];
  }
  return [];
}

/** Returns a sentence for each difference. */
export function compareRow(
  checker: ts.TypeChecker,
  row: ts.Type,
  columns: Column[],
  statement: Statement,
): string[] {
  const names = columns.map((column) => column.name);
  const missing = membersOf(row)
    .flatMap((member) => member.getProperties())
    .filter(({ name, flags }) => !names.includes(name) && !(flags & ts.SymbolFlags.Optional));
  const repeated = names.filter((name, index) => names.indexOf(name) !== index);

  return [
    ...missing.map(({ name }) => `The row type has "${name}", which is not returned.`),
    ...repeated.map((name) => `Two columns are named "${name}".`),
    ...columns.flatMap((column) => compareColumn(checker, row, column, statement)),
  ];
}
