import type { AttemptResult } from '../attempt';

export interface TargetSettings {
  /** As saved: see `cleanEndpointUrl`. */
  url: string;
  customHeaders: Readonly<Record<string, string>>;
  timeoutMs: number;
}

/** An endpoint with all that can be worked out once, ready for many attempts. */
export interface Target {
  /** A receiver's failure is a result. Only a fault of ours, such as no free socket, rejects. */
  post(headers: Record<string, string>, body: Buffer): Promise<AttemptResult>;
}

export interface Sender {
  target(settings: TargetSettings): Target;
  close(): void;
}
