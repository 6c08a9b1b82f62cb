// The settings that are stored, shown and edited just as they are given. A new one needs its column,
// its entry in `endpointSettingsInput` and a line here. Imports nothing of Node, for the form's sake.
import type { Row } from '@/lib/platform/database/database';

export type Metadata = Record<string, string>;

/** By their names in the API. `unset` is stored for one that is null, or left out at the start. */
const plainSettings = {
  rate_limit_per_minute: { column: 'rateLimitPerMinute', unset: null },
  description: { column: 'description', unset: null },
  external_id: { column: 'externalId', unset: null },
  metadata: { column: 'metadata', unset: {} },
  filter: { column: 'filter', unset: null },
  channels: { column: 'channels', unset: [] },
  ordered: { column: 'ordered', unset: false },
} as const;

type Name = keyof typeof plainSettings;
type ColumnOf<Setting extends Name> = (typeof plainSettings)[Setting]['column'];
type StoredColumns = Pick<Row.Endpoint, ColumnOf<Name>>;

export type PlainColumns = Omit<StoredColumns, 'metadata'> & { metadata: Metadata };
export type PlainSettings = { [Setting in Name]: PlainColumns[ColumnOf<Setting>] };
type Wanted = { [Setting in Name]?: PlainSettings[Setting] | null };

const entries = Object.entries(plainSettings).map(([name, setting]) => ({
  name: name as Name,
  ...setting,
}));

export const plainColumnNames = Object.fromEntries(
  entries.map(({ name, column }) => [name, column]),
) as { [Setting in Name]: ColumnOf<Setting> };

/** All of them, for a new endpoint. */
export function withPlainDefaults(wanted: Wanted): PlainSettings {
  const settings = entries.map(({ name, unset }) => [name, wanted[name] ?? unset]);
  return Object.fromEntries(settings) as PlainSettings;
}

/** The columns to write. What is left out stays as it is. */
export function toPlainColumns(wanted: Wanted): Partial<PlainColumns> {
  const given = entries.filter(({ name }) => wanted[name] !== undefined);
  return Object.fromEntries(
    given.map(({ name, column, unset }) => [column, wanted[name] ?? unset]),
  );
}

export function pickPlainColumns(row: StoredColumns): PlainColumns {
  return Object.fromEntries(entries.map(({ column }) => [column, row[column]])) as PlainColumns;
}

export function toPlainSettings(row: StoredColumns): PlainSettings {
  const settings = entries.map(({ name, column }) => [name, row[column]]);
  return Object.fromEntries(settings) as PlainSettings;
}
