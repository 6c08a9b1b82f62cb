// A reader that waits is an entry in a map. It is woken by the news that workers hear too, over the
// one listening connection of its process, so it holds no connection and asks nothing meanwhile.
import type { Context } from '@/lib/context';
import { newsChannel, parseNews } from '@/lib/delivery';
import type { Signal } from '@/lib/platform/signal';

export class WaitingReaders {
  private readonly byEndpoint = new Map<string, Set<Signal>>();
  private isListening = false;

  /** When `stopping` aborts, every wait ends. */
  constructor(
    private readonly ctx: Context,
    private readonly stopping: AbortSignal,
  ) {
    stopping.addEventListener('abort', () => this.wakeAll());
  }

  get isStopping(): boolean {
    return this.stopping.aborted;
  }

  /** Rings the signal at all news of the endpoint, until the returned function is called. */
  add(endpointId: string, signal: Signal): () => void {
    this.listen();
    const signals = this.byEndpoint.get(endpointId) ?? new Set();
    this.byEndpoint.set(endpointId, signals.add(signal));
    return () => {
      signals.delete(signal);
      if (signals.size === 0) this.byEndpoint.delete(endpointId);
    };
  }

  /** It begins with the first wait, so a process that has no readers hears no news. */
  private listen(): void {
    if (this.isListening) return;
    this.isListening = true;
    const handlers = { [newsChannel(this.ctx)]: (payload: string) => this.hear(payload) };
    // News that came while nobody listened is lost, so every reader then looks for itself.
    void this.ctx.listen({ handlers, onConnect: () => this.wakeAll() }, this.stopping);
  }

  private hear(payload: string): void {
    if (this.byEndpoint.size === 0) return;
    for (const { endpointId } of parseNews(payload)) this.wake(endpointId);
  }

  private wake(endpointId: string): void {
    for (const signal of this.byEndpoint.get(endpointId) ?? []) signal.ring();
  }

  private wakeAll(): void {
    for (const endpointId of this.byEndpoint.keys()) this.wake(endpointId);
  }
}
