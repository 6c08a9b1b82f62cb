// Owns the traces, from a publish to each attempt. While they are off, no SDK is loaded and nothing
// is stored. A span holds ids, types and origins, and never a secret, a URL's path or event data.
import type { Config } from '@/lib/config';
import type { Logger } from '@/lib/platform/logger';
import type { RawSql } from '@/lib/platform/database/database';
import type { Tracing } from './tracing';

export type { Tracing };

/** Null while traces are off. */
export function startTracing(config: Config, db: RawSql, log: Logger): Promise<Tracing> | null {
  const protocol = config.traceProtocol;
  if (protocol === null) return null;
  if (protocol !== 'http/protobuf' && protocol !== 'http/json') {
    // A platform may set these variables for all its programs, so this must not stop the start.
    log.warn({ protocol }, 'Traces are off: set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf');
    return null;
  }
  return import('./tracing').then(({ Tracing }) => Tracing.start(protocol, db, log));
}
