import { Connector, DatabaseUnreachable, type Connection } from './connection';

/** One plain connection, for work that comes before Prisma's or lies outside it. */
export async function withConnection<Result>(
  url: string,
  work: (client: Connection) => Promise<Result>,
): Promise<Result> {
  const client = await new Connector(url).open().catch((error: unknown) => {
    throw new DatabaseUnreachable(error);
  });
  try {
    return await work(client);
  } finally {
    await client.end();
  }
}
