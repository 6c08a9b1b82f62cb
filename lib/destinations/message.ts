// What a delivery says, before it is written as a JSON body or as a chat message.

export interface EventRecord {
  id: string;
  type: string;
  at: Date;
  /** A JSON object as published. It is minified, unless its product sent `data` alone then. */
  data: string;
}

export interface EventMessage {
  kind: 'event';
  event: EventRecord;
  livemode: boolean;
}

export interface BatchMessage {
  kind: 'batch';
  id: string;
  events: readonly EventRecord[];
  dropped: number;
}

export interface SummaryMessage {
  kind: 'summary';
  id: string;
  from: Date;
  to: Date;
  /** One count for each of the product's types, in the product's order. */
  counts: ReadonlyMap<string, number>;
}

/** The test of an endpoint in batch or summary mode. In event mode it is an event of type `ping`. */
export interface TestMessage {
  kind: 'test';
  id: string;
  at: Date;
}

export type Message = (EventMessage | BatchMessage | SummaryMessage | TestMessage) & {
  /** Made from a type's example, for a test. */
  isExample?: boolean;
};
