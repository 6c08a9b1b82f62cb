import type { AttemptResult } from '../attempt';
import type { ClientCertificate } from '../credentials/client-certificate';
import type { OAuthClient } from '../credentials/token-target';
import type { Ports } from '@/lib/catalog';

export interface TargetSettings {
  /** As saved: see `cleanEndpointUrl`. */
  url: string;
  /** The product's. By default, only that of HTTPS. */
  ports?: Ports;
  customHeaders: Readonly<Record<string, string>>;
  /** To mask in answers. */
  signingSecrets?: readonly string[];
  clientCertificate?: ClientCertificate | null;
  oauth2?: OAuthClient | null;
  timeoutMs: number;
}

export type HeaderList = [name: string, value: string][];

export interface Post {
  headers: HeaderList;
  body: Buffer;
  /** To mask in its answer beside those of the target, as `secretsOf` gives them. */
  secrets?: readonly string[];
  /** Gets the answer's body, unmasked. The attempt then waits for all of it. */
  readBody?: (text: string) => void;
}

export interface Hint {
  /** Whether the endpoint answered its last attempt. */
  answers: boolean;
}

/** An endpoint with all that can be worked out once, ready for many attempts. */
export interface Target {
  /** A receiver's failure is a result. Only a fault of ours, such as no free socket, rejects. */
  post(start: () => Post, hint: Hint): Promise<AttemptResult>;
  post(start: () => Post | null, hint: Hint): Promise<AttemptResult | null>;
}

export interface Sender {
  target(settings: TargetSettings): Target;
  close(): void;
}
