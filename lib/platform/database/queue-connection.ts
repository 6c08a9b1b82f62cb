// pg-boss works on our connections, so that it shares their settings, limits and stall watch.
import type pg from 'pg';
import type { ConstructorOptions } from 'pg-boss';
import { DEFAULT_SCHEMA } from './database-url';
import type { Pools } from './pools';

type QueueConnection = Pick<ConstructorOptions, 'db' | 'schema' | 'createSchema'>;

/** An installation with a schema of its own keeps pg-boss's tables there, and needs no other. */
export function queueSchema(schema: string): string {
  return schema === DEFAULT_SCHEMA ? 'pgboss' : schema;
}

function placeOfTables(schema: string): QueueConnection {
  return { schema: `"${queueSchema(schema)}"`, createSchema: false };
}

export function queueConnectionOver(client: pg.Client, schema: string): QueueConnection {
  return {
    ...placeOfTables(schema),
    db: { executeSql: (text, values) => client.query(text, values) },
  };
}

export function queueConnection({ queue, listener, schema }: Pools): QueueConnection {
  return {
    ...placeOfTables(schema),
    db: {
      executeSql: (text, values) => queue.query(text, values),
      listen(channel, onNotification, onConnect) {
        const stop = new AbortController();
        const handlers = { [channel]: onNotification };
        const listening = listener.listen({ handlers, onConnect }, stop.signal);
        function close(): Promise<void> {
          stop.abort();
          return listening;
        }
        return Promise.resolve({ close });
      },
    },
  };
}
