// Reads from a server with Svix's API, and changes nothing there. Its answers hold secrets, so no
// message quotes one.
import { Agent, request, RetryAgent } from 'undici';
import { z } from 'zod';
import { errorCode } from '@/lib/platform/read-error';
import { SetupError } from '@/lib/values/setup-error';

const PAGE_SIZE = 250;
const TIMEOUT_MS = 60_000;
/** Without a Retry-After, the waits double from half a second to a minute: four minutes in all. */
const PATIENCE = { maxRetries: 10, maxTimeout: 60_000, throwOnError: false };
const NOT_SVIX = "Check that the URL is that of Svix's API.";
const RUN_AGAIN = 'What was copied stays, so run the import again later.';

export interface SvixServer {
  url: string;
  token: string;
}

function apiUrlOf(text: string): string {
  const url = URL.parse(text.trim());
  if (url === null || !['http:', 'https:'].includes(url.protocol)) {
    throw new SetupError("Svix's URL must start with https:// or http://.");
  }
  return `${url.origin}${url.pathname.replace(/(\/api\/v1)?\/*$/, '')}/api/v1`;
}

function adviceFor(status: number): string {
  if (status === 401) return 'Check SVIX_TOKEN, and that the URL is that of its region.';
  if (status === 403) return 'SVIX_TOKEN must be a key that may read everything, also secrets.';
  return status === 429 || status >= 500 ? RUN_AGAIN : NOT_SVIX;
}

export class Source {
  private readonly apiUrl: string;
  private readonly authorization: string;
  private readonly agent = new Agent({ headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });
  private readonly patientAgent = new RetryAgent(this.agent, PATIENCE);
  private hasAnswered = false;

  constructor({ url, token }: SvixServer) {
    this.apiUrl = apiUrlOf(url);
    this.authorization = `Bearer ${token.replace(/^Bearer /i, '')}`;
  }

  /** Null if the answer has one of the statuses in `absent`, as for what was deleted meanwhile. */
  async read<Shape>(path: string, shape: z.ZodType<Shape>, absent = [404]): Promise<Shape | null> {
    const { status, text } = await this.get(path);
    if (absent.includes(status)) return null;
    const what = `GET /api/v1${path.split('?')[0]}`;
    if (status !== 200)
      throw new SetupError(`Svix answered ${status} to ${what}. ${adviceFor(status)}`);
    try {
      return shape.parse(JSON.parse(text));
    } catch {
      throw new SetupError(`The answer to ${what} is not what Svix gives. ${NOT_SVIX}`);
    }
  }

  async *pages<Item>(
    path: string,
    item: z.ZodType<Item>,
    { query = {}, absent = [] }: { query?: Record<string, string>; absent?: number[] } = {},
  ): AsyncGenerator<Item[]> {
    const shape = z.object({
      data: z.array(item),
      iterator: z.string().nullish(),
      done: z.boolean(),
    });
    const search = new URLSearchParams({ ...query, limit: String(PAGE_SIZE) });
    for (;;) {
      const page = await this.read(`${path}?${search}`, shape, absent);
      if (page === null) return;
      yield page.data;
      if (page.done) return;
      if (!page.iterator || page.iterator === search.get('iterator')) {
        throw new SetupError(`Svix's list at /api/v1${path} does not go on. ${RUN_AGAIN}`);
      }
      search.set('iterator', page.iterator);
    }
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }

  /** A mistyped URL fails at once: only a server that has answered is waited for. */
  private async get(path: string): Promise<{ status: number; text: string }> {
    const isFirst = !this.hasAnswered;
    try {
      const { statusCode: status, body } = await request(this.apiUrl + path, {
        dispatcher: isFirst ? this.agent : this.patientAgent,
        headers: { authorization: this.authorization, accept: 'application/json' },
      });
      const text = await body.text();
      this.hasAnswered = true;
      return isFirst && status >= 429 ? await this.get(path) : { status, text };
    } catch (error) {
      if (error instanceof SetupError) throw error;
      const cause = errorCode(error) ?? 'no answer';
      throw new SetupError(`Svix cannot be read (${cause}). ${isFirst ? NOT_SVIX : RUN_AGAIN}`);
    }
  }
}
