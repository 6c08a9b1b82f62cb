// Copies a Svix environment: first its types, and then its applications with their endpoints.
import { z } from 'zod';
import type { Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import {
  findTarget,
  importProfile,
  importRows,
  wordRefusal,
  type FileRow,
  type ImportResult,
  type ImportTarget,
} from '@/lib/import';
import { Refusal } from '@/lib/values/refusal';
import { either } from '../fields';
import { importTypes } from './import-types';
import { readEndpoints, type EndpointRow } from './read-endpoints';
import { Report, type Listener } from './report';
import { Source, type SvixServer } from './source';

const APPLICATIONS_AT_ONCE = 8;

const applicationOut = z.object({
  id: z.string(),
  uid: z.string().nullish(),
  name: z.string(),
  metadata: z.unknown().optional(),
  throttleRate: z.number().nullish(),
  rateLimit: z.number().nullish(),
});

type Application = z.output<typeof applicationOut>;

class ApplicationImport {
  /** What each row is about, by its number. */
  readonly subjects: string[] = [];

  constructor(
    private readonly ctx: Context,
    private readonly actor: Actor,
    private readonly target: ImportTarget,
    private readonly source: Source,
    private readonly report: Report,
  ) {}

  /** Saves each application before it hands out the rows of its endpoints. */
  async *rows(): AsyncGenerator<FileRow> {
    const { source, report, target } = this;
    const reading = { source, report, product: target.product };
    let count = 0;
    // With the oldest first, those that are made meanwhile are still to come.
    const query = { order: 'ascending' };
    for await (const page of source.pages('/app', applicationOut, { query })) {
      if (count > 0) report.listener.progress(count);
      count += page.length;
      while (page.length > 0) {
        const group = page.splice(0, APPLICATIONS_AT_ONCE).map(async (application) => {
          const subject = `application ${application.uid ?? application.id}`;
          const endpoints = await readEndpoints(reading, application.id, subject);
          return { application, subject, endpoints };
        });
        for (const { application, subject, endpoints } of await Promise.all(group)) {
          yield* await this.save(application, subject, endpoints);
        }
      }
    }
  }

  private async save(
    application: Application,
    subject: string,
    endpoints: EndpointRow[],
  ): Promise<FileRow[]> {
    const { ctx, actor, target, report } = this;
    const { name, uid = null, metadata } = application;
    const throttleRate = either(application.throttleRate, application.rateLimit) || null;
    const profile = { name, uid, metadata: metadata ?? {}, throttleRate };
    try {
      const { id, outcome, kept } = await importProfile(
        ctx,
        actor,
        target,
        application.id,
        profile,
      );
      report.totals.applications[outcome] += 1;
      if (id !== application.id) report.note(subject, `is here already, with the id ${id}.`);
      if (throttleRate !== null)
        report.note(subject, 'its throttleRate limits nothing here. Give its endpoints a rate.');
      if (kept.length > 0)
        report.note(
          subject,
          `${kept.join(', ')}: set otherwise in Postbode, and left as it is there.`,
        );

      // In a dry run the application was not saved, and a row for a new organization needs a plan.
      const [firstPlan] = target.product.plans.keys();
      const isUnsaved = target.dryRun && outcome === 'added';
      return endpoints.map((endpoint) => ({
        line: this.subjects.push(endpoint.subject) - 1,
        members: { organization: id, ...(isUnsaved && { plan: firstPlan }), ...endpoint.members },
        paused: endpoint.paused,
      }));
    } catch (error) {
      report.refuse(subject, `${wordRefusal(error)} Its endpoints are left out too.`);
      return [];
    }
  }
}

export async function importFromSvix(
  ctx: Context,
  actor: Actor,
  options: unknown,
  server: SvixServer,
  listener: Listener,
): Promise<ImportResult & Report['totals']> {
  const wanted = findTarget(ctx, actor, options);
  if (!wanted.product.svixApi) {
    const message = `Set "svixApi": true in the file of ${wanted.product.id} first, or its customers get no svix-signature.`;
    throw new Refusal('invalid_request', message);
  }

  const source = new Source(server);
  const report = new Report(listener);
  try {
    const target = { ...wanted, product: await importTypes(ctx, actor, wanted, source, report) };
    const applications = new ApplicationImport(ctx, actor, target, source, report);
    const result = await importRows(ctx, actor, target, applications.rows(), (remarks) => {
      for (const { line, isRefused, message } of remarks) {
        report[isRefused ? 'refuse' : 'note'](applications.subjects[line] ?? '', message);
      }
    });
    return { ...result, ...report.totals };
  } finally {
    await source.close();
  }
}
