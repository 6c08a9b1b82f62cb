// Brings in a vendor's organizations and endpoints from a file. Each step of rows is a transaction,
// so publishing never waits long for it, and an import that was cut short is simply run again.
import { z } from 'zod';
import { authorize, type Actor } from '@/lib/access';
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { bringRetriesForward } from '@/lib/delivery';
import { destinationOf } from '@/lib/destinations';
import { chooseOffered, pauseEndpoint, resumeEndpoint } from '@/lib/endpoints';
import type { Queryable } from '@/lib/platform/database/database';
import { parseInput } from '@/lib/values/parse-input';
import { isRefusal, Refusal } from '@/lib/values/refusal';
import { environments } from '@/lib/values/vocabulary';
import { checkRow, type CheckedRow, type Target } from './check-row';
import { Planner, type OrganizationPlan, type RowResult } from './plan';
import { readRows, type FileRow } from './read-rows';
import { emptyPlan, readPlans, writePlans } from './store';

export const ROWS_PER_STEP = 250;

const importOptions = z.strictObject({
  product: z.string(),
  environment: z.enum(environments),
  dryRun: z.boolean().default(false),
});

/** No message has a secret, a header's value or a URL in it. */
export interface Remark {
  line: number;
  isRefused: boolean;
  message: string;
}

export interface ImportTotals {
  rows: number;
  endpoints: Record<RowResult['outcome'] | 'refused', number>;
  organizations: { added: number; changed: number };
  /** Added endpoints whose receivers cannot know the secret, as it was made here. */
  withoutSecret: number;
}

export interface ImportResult extends ImportTotals {
  /** What earlier imports brought in, and no good row of this file speaks of. */
  absent: { id: string; organization: string; origin: string }[];
}

/** A refusal in words that name its field. Any other error is thrown on. */
export function wordRefusal(error: unknown): string {
  if (!isRefusal(error)) throw error;
  const { message, details } = error;
  const isNamed = details.field === undefined || message.startsWith(details.field);
  return isNamed ? message : `${details.field}: ${message}`;
}

function refused(line: number, error: unknown): Remark {
  return { line, isRefused: true, message: wordRefusal(error) };
}

function isChanged({ stored, values, newOwners }: OrganizationPlan): boolean {
  const { name, plan } = stored?.row ?? {};
  return newOwners.length > 0 || values?.name !== name || values?.plan !== plan;
}

class Import {
  private readonly planner: Planner;
  /** A dry run has nowhere else to keep what its earlier steps would have written. */
  private readonly plans = new Map<string, OrganizationPlan>();
  private readonly organizations = new Map<string, 'added' | 'changed'>();
  readonly totals: ImportTotals = {
    rows: 0,
    endpoints: { added: 0, changed: 0, unchanged: 0, deleted: 0, refused: 0 },
    organizations: { added: 0, changed: 0 },
    withoutSecret: 0,
  };

  constructor(
    private readonly ctx: Context,
    private readonly actor: Actor,
    private readonly target: Target,
    private readonly isDryRun: boolean,
  ) {
    this.planner = new Planner(ctx, target.product);
  }

  async step(fileRows: FileRow[]): Promise<Remark[]> {
    const { ctx, actor, target } = this;
    const remarks: Remark[] = [];
    const rows: CheckedRow[] = [];
    for (const row of fileRows) {
      try {
        if ('fault' in row) throw new Refusal('invalid_request', row.fault);
        rows.push({ ...checkRow(ctx, target, row.line, row.members), paused: row.paused });
      } catch (error) {
        remarks.push(refused(row.line, error));
      }
    }

    const moved = await ctx.db.$transaction(async (tx) => {
      await this.readMissingPlans(tx, rows);
      remarks.push(...rows.flatMap((row) => this.planRow(row)));
      return this.isDryRun ? [] : writePlans(ctx, tx, actor, target, [...this.plans.values()]);
    });
    for (const endpoint of moved) await bringRetriesForward(ctx, endpoint, { asExtra: false });

    if (!this.isDryRun) {
      await this.pauseAndResume();
      this.plans.clear();
    }
    this.totals.rows += fileRows.length;
    this.totals.endpoints.refused += remarks.filter(({ isRefused }) => isRefused).length;
    return remarks.sort((a, b) => a.line - b.line);
  }

  async findAbsent(): Promise<ImportResult['absent']> {
    const { product, environment } = this.target;
    const endpoints = await this.ctx.db.endpoint.findMany({
      where: {
        environment,
        deletedAt: null,
        imported: { isNot: null },
        organization: { productId: product.id },
      },
      select: { id: true, urlOrigin: true, organization: { select: { externalId: true } } },
      orderBy: { id: 'asc' },
    });
    return endpoints
      .filter(({ id }) => !this.planner.hasMet(id))
      .map(({ id, urlOrigin, organization }) => {
        return { id, organization: organization.externalId, origin: urlOrigin };
      });
  }

  private async pauseAndResume(): Promise<void> {
    const changes = [...this.plans.values()].flatMap((plan) => plan.changedEndpoints);
    for (const { endpoint, paused } of changes) {
      if (paused === undefined) continue;
      await (paused ? pauseEndpoint : resumeEndpoint)(this.ctx, this.actor, endpoint.id);
    }
  }

  private async readMissingPlans(tx: Queryable, rows: CheckedRow[]): Promise<void> {
    const ids = rows.map((row) => row.organization.id).filter((id) => !this.plans.has(id));
    for (const plan of await readPlans(this.ctx, tx, this.target, [...new Set(ids)])) {
      this.plans.set(plan.externalId, plan);
    }
  }

  private planRow(row: CheckedRow): Remark[] {
    const { line, organization, settings } = row;
    const plan = this.plans.get(organization.id) ?? emptyPlan(organization.id);
    this.plans.set(organization.id, plan);
    let result: RowResult;
    try {
      result = this.planner.planRow(plan, row);
    } catch (error) {
      return [refused(line, error)];
    }

    const { outcome, kept } = result;
    this.totals.endpoints[outcome] += 1;
    if (
      outcome === 'added' &&
      !row.given.includes('secret') &&
      !destinationOf(settings.format).isChat
    ) {
      this.totals.withoutSecret += 1;
    }
    if (!this.organizations.has(organization.id) && isChanged(plan)) {
      const what = plan.stored === null ? 'added' : 'changed';
      this.organizations.set(organization.id, what);
      this.totals.organizations[what] += 1;
    }

    const messages = [
      outcome === 'deleted' && 'its endpoint was deleted in Postbode, and stays deleted.',
      kept.length > 0 && `${kept.join(', ')}: set otherwise in Postbode, and left as it is there.`,
    ];
    return messages.flatMap((message) => (message ? { line, isRefused: false, message } : []));
  }
}

export type ImportTarget = Target & { dryRun: boolean };
type OnStep = (remarks: Remark[], totals: ImportTotals) => void;

export function findTarget(ctx: Context, actor: Actor, options: unknown): ImportTarget {
  authorize(actor, 'manage_installation');
  const wanted = parseInput(importOptions, options);
  // A dry run may be for a product whose file has not been applied yet.
  const products = wanted.dryRun ? new Map([...ctx.productFiles, ...ctx.products]) : ctx.products;
  const product = productById(
    products,
    chooseOffered('product', [...products.keys()], wanted.product),
  );
  const environment = chooseOffered('environment', product.environments, wanted.environment);
  return { product, environment, dryRun: wanted.dryRun };
}

/** `onStep` hears of each step once it is committed. */
export async function importRows(
  ctx: Context,
  actor: Actor,
  target: ImportTarget,
  source: AsyncIterable<FileRow>,
  onStep: OnStep,
): Promise<ImportResult> {
  const run = new Import(ctx, actor, target, target.dryRun);
  const rows: FileRow[] = [];
  for await (const row of source) {
    if (rows.push(row) === ROWS_PER_STEP) onStep(await run.step(rows.splice(0)), run.totals);
  }
  if (rows.length > 0) onStep(await run.step(rows), run.totals);
  return { ...run.totals, absent: await run.findAbsent() };
}

/** A fault of the whole file is a refusal. */
export async function importEndpoints(
  ctx: Context,
  actor: Actor,
  options: unknown,
  file: AsyncIterable<Uint8Array>,
  onStep: OnStep,
): Promise<ImportResult> {
  const target = findTarget(ctx, actor, options);
  const result = await importRows(ctx, actor, target, readRows(file), onStep);
  if (result.rows === 0) throw new Refusal('invalid_request', 'The file has no rows.');
  return result;
}
