// The SDK reads its own OTEL_ variables: the endpoint, headers, sampler and so on.
//
// The provider is not registered globally. Next and pg-boss would then make spans of their own, and
// Next's hold the URLs of sign-in links.
import {
  defaultTextMapGetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Tracer,
} from '@opentelemetry/api';
import {
  parseTraceParent,
  setGlobalErrorHandler,
  W3CTraceContextPropagator,
} from '@opentelemetry/core';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import type { AttemptResult } from '@/lib/destinations';
import type { RawSql } from '@/lib/platform/database/database';
import type { Logger } from '@/lib/platform/logger';
import { addMs } from '@/lib/values/time';
import type { OrganizationRef } from '@/lib/values/vocabulary';

const exporters = {
  'http/protobuf': () => import('@opentelemetry/exporter-trace-otlp-proto'),
  'http/json': () => import('@opentelemetry/exporter-trace-otlp-http'),
};

const propagator = new W3CTraceContextPropagator();

interface Publish {
  /** Of the request. Only `traceparent` and `tracestate` are read. */
  headers: object | undefined;
  productId: string;
  environment: string;
  count: number;
}

interface Attempt {
  endpointId: string;
  settings: OrganizationRef & { urlOrigin: string };
  deliveryId: string;
  number: number;
  startedAt: Date;
  result: AttemptResult;
  delivery: { type: string; eventId: string | null };
}

function attributesOf({ settings, delivery, result, ...attempt }: Attempt): Attributes {
  return {
    'http.request.method': 'POST',
    'http.response.status_code': result.status ?? undefined,
    'server.address': new URL(settings.urlOrigin).hostname,
    'error.type': result.cause ?? undefined,
    'postbode.product': settings.productId,
    'postbode.organization': settings.externalId,
    'postbode.endpoint_id': attempt.endpointId,
    'postbode.delivery_id': attempt.deliveryId,
    'postbode.event_id': delivery.eventId ?? undefined,
    'postbode.type': delivery.type,
    'postbode.attempt': attempt.number,
  };
}

export class Tracing {
  private readonly tracer: Tracer;
  /** Attempts whose publishes have yet to be looked up. */
  private readonly waiting: Attempt[] = [];
  private lookUps: Promise<void> = Promise.resolve();

  private constructor(
    private readonly provider: BasicTracerProvider,
    private readonly db: RawSql,
    private readonly warn: (error: unknown) => void,
  ) {
    this.tracer = provider.getTracer('postbode');
  }

  static async start(protocol: keyof typeof exporters, db: RawSql, log: Logger): Promise<Tracing> {
    const { OTLPTraceExporter } = await exporters[protocol]();
    const warn = (err: unknown): void => log.warn({ err }, 'Some spans could not be exported');
    setGlobalErrorHandler(warn);

    const resource = defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'postbode' }))
      .merge(detectResources({ detectors: [envDetector] }));
    const spanProcessors = [new BatchSpanProcessor(new OTLPTraceExporter())];
    return new Tracing(new BasicTracerProvider({ resource, spanProcessors }), db, warn);
  }

  /** `store` gets what its events must keep for their attempts, unless the trace is not sampled. */
  async publish<Result>(
    { headers, productId, environment, count }: Publish,
    store: (traceParent: string | undefined) => Promise<Result>,
  ): Promise<Result> {
    const attributes = {
      'postbode.product': productId,
      'postbode.environment': environment,
      'postbode.events': count,
    };
    const parent = propagator.extract(ROOT_CONTEXT, headers, defaultTextMapGetter);
    const span = this.tracer.startSpan('publish', { kind: SpanKind.SERVER, attributes }, parent);
    const { traceId, spanId } = span.spanContext();
    try {
      return await store(span.isRecording() ? `00-${traceId}-${spanId}-01` : undefined);
    } catch (error) {
      // The error's own text may quote the event.
      span.setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      span.end();
    }
  }

  /** Spans are made afterwards, so that sending never waits for tracing. */
  attempted(attempts: readonly Attempt[]): void {
    if (this.waiting.length === 0) {
      this.lookUps = this.lookUps.then(() => this.traceWaiting()).catch(this.warn);
    }
    this.waiting.push(...attempts);
  }

  /** Exports what is left. It never rejects. */
  async close(): Promise<void> {
    await this.lookUps;
    await this.provider.shutdown().catch(this.warn);
  }

  private async traceWaiting(): Promise<void> {
    const attempts = this.waiting.splice(0);
    const rows = await this.db.$queryRaw<{ id: string; parents: string[] }[]>`
      SELECT id, ARRAY(
        SELECT DISTINCT trace_parent FROM events
        WHERE events.id = ANY(coalesce(batch_event_ids, ARRAY[event_id])) AND trace_parent IS NOT NULL
      ) AS parents
      FROM deliveries WHERE id = ANY(${attempts.map(({ deliveryId }) => deliveryId)}::uuid[])`;
    const parentsById = new Map(rows.map(({ id, parents }) => [id, parents]));
    for (const attempt of attempts) this.trace(attempt, parentsById.get(attempt.deliveryId) ?? []);
  }

  /** A batch links to each of its publishes. If there are several, it begins a trace of its own. */
  private trace(attempt: Attempt, parents: readonly string[]): void {
    const publishes = parents.flatMap((parent) => parseTraceParent(parent) ?? []);
    const [first] = publishes;
    if (first === undefined) return;

    const { startedAt, result, delivery } = attempt;
    const options = {
      kind: SpanKind.CLIENT,
      startTime: startedAt,
      attributes: attributesOf(attempt),
      links: delivery.eventId === null ? publishes.map((context) => ({ context })) : [],
    };
    const parent =
      publishes.length === 1 ? trace.setSpanContext(ROOT_CONTEXT, first) : ROOT_CONTEXT;
    const span = this.tracer.startSpan('attempt', options, parent);
    if (result.error !== null)
      span.setStatus({ code: SpanStatusCode.ERROR, message: result.error });
    span.end(addMs(startedAt, result.durationMs));
  }
}
