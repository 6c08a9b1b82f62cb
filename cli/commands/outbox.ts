import { readRelaySettings } from '@/lib/config';
import { createLogger } from '@/lib/platform/logger';
import { toServer } from '@/sdk/src/transport';
import { Relay } from '../outbox/relay';
import { OUTBOX_SQL } from '../outbox/table';

export function outboxSql(): void {
  process.stdout.write(OUTBOX_SQL);
}

/** It runs beside the vendor's database, and needs none of Postbode's own settings. */
export async function outboxRelay(stopping: AbortSignal): Promise<void> {
  const { databaseUrl, url, key, logLevel } = readRelaySettings();
  await new Relay(databaseUrl, toServer(url, key), createLogger('relay', logLevel)).run(stopping);
}
