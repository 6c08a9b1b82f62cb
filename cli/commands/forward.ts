// `postbode listen --from`: turns an endpoint in poll mode into signed POSTs on this machine. The
// server gives each body with its headers, so this needs no product file, setting or database.
import { request } from 'undici';
import { messageOf } from '@/lib/platform/read-error';
import { SetupError } from '@/lib/values/setup-error';
import { SECOND } from '@/lib/values/time';
import { poll, PostbodeError, type PolledMessage } from '@/sdk/src/client';
import { printable } from '../printable';

/** Long enough for a developer to stop at a breakpoint for a moment. */
const FORWARD_TIMEOUT_MS = 60 * SECOND;

export interface ForwardOptions {
  from?: string;
  forward?: string;
  secret?: string[];
}

function toUrl(option: string, typed: string | undefined, example: string): URL {
  const text = typed?.trim() ?? '';
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new SetupError(`${option}: give a URL such as ${example}.`);
}

function say(line: string): void {
  console.log(printable(`${new Date().toISOString()}  ${line}`));
}

/** Throws unless the receiver answers 2xx, so that the message is not acknowledged. */
async function post(target: URL, message: PolledMessage, signal: AbortSignal): Promise<void> {
  const { id, type, headers, body } = message;
  const limits = { headersTimeout: FORWARD_TIMEOUT_MS, bodyTimeout: FORWARD_TIMEOUT_MS };
  const answer = await request(target, { method: 'POST', headers, body, signal, ...limits }).catch(
    (error: unknown) => {
      throw new Error(`${type}  ${id}  no answer from ${target.origin} (${messageOf(error)}).`);
    },
  );
  await answer.body.dump();
  const line = `${type}  ${id}  answered ${answer.statusCode}`;
  if (answer.statusCode >= 300) throw new Error(`${line}.`);
  say(line);
}

export async function forward(stopping: AbortSignal, options: ForwardOptions): Promise<void> {
  const from = toUrl('--from', options.from, 'https://hooks.example.com/api/v1/poll/<id>');
  const target = toUrl('--forward', options.forward, 'http://localhost:4000');
  const [secret, ...others] = options.secret ?? [];
  if (!secret?.trim() || others.length > 0) {
    throw new SetupError("--secret: with --from, give one of the endpoint's secrets.");
  }

  console.log(`Forwarding from ${from.origin} to ${target.origin}. Ctrl-C stops it.`);
  let lastFailure = '';
  try {
    await poll({
      url: from.href,
      secret,
      signal: stopping,
      async onMessage(message) {
        await post(target, message, stopping);
        lastFailure = '';
      },
      onError(error) {
        const failure = messageOf(error);
        if (failure !== lastFailure) say(`${failure} Trying again.`);
        lastFailure = failure;
      },
    });
  } catch (error) {
    const isRefused = error instanceof PostbodeError || error instanceof TypeError;
    throw isRefused ? new SetupError(`--from: ${error.message}`) : error;
  }
}
