import pg from 'pg';
import { SetupError } from '@/lib/values/setup-error';
import { errorCode, messageOf } from '../read-error';

export class DatabaseUnreachable extends SetupError {
  /** The server is there and said no, so waiting will not help. */
  readonly isLoginRefused: boolean;

  constructor(cause: unknown) {
    super(`Cannot connect to the database: ${messageOf(cause)}. Check DATABASE_URL.`, { cause });
    this.isLoginRefused = errorCode(cause)?.startsWith('28') ?? false;
  }
}

/** One plain connection, for work that comes before Prisma's or lies outside it. */
export async function withConnection<Result>(
  url: string,
  work: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  // The query under way rejects with the same error; without a listener it would end the process.
  client.on('error', () => {});
  await client.connect().catch((error: unknown) => {
    throw new DatabaseUnreachable(error);
  });
  try {
    return await work(client);
  } finally {
    await client.end();
  }
}
