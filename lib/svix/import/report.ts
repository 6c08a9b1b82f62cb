// What an import from Svix tells while it runs, and counts for the end.

export type Counts = Record<'added' | 'changed' | 'unchanged', number>;

export interface Listener {
  /** No message has a secret, a header's value or a URL in it. */
  remark(remark: { subject: string; isRefused: boolean; message: string }): void;
  progress(applicationsRead: number): void;
}

export class Report {
  readonly totals = {
    types: { added: 0, changed: 0, unchanged: 0 },
    applications: { added: 0, changed: 0, unchanged: 0 },
    refused: 0,
    notes: 0,
  };

  constructor(readonly listener: Listener) {}

  note(subject: string, message: string): void {
    this.totals.notes += 1;
    this.listener.remark({ subject, isRefused: false, message });
  }

  refuse(subject: string, message: string): void {
    this.totals.refused += 1;
    this.listener.remark({ subject, isRefused: true, message });
  }
}
