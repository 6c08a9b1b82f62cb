// Decides what each row does, without touching the database. A dry run is this and no more, so it
// refuses exactly the rows that the real one would.
import { isDeepStrictEqual } from 'node:util';
import {
  noSecurity,
  refuseIfFull,
  refuseIfOld,
  toChanges,
  withPlainDefaults,
  type EndpointSettings,
  type NewEndpoint,
} from '@/lib/endpoints';
import type { EndpointWithOrganization } from '@/lib/access';
import type { Context } from '@/lib/context';
import type { Product } from '@/lib/catalog';
import type { Row } from '@/lib/platform/database/database';
import { Refusal } from '@/lib/values/refusal';
import type { CheckedRow } from './check-row';
import { findMatch, type StoredEndpoint } from './find-match';
import { digestOf, digestsOf, merge, type Digests } from './merge';
import { newUuid } from '@/lib/values/ids';

const CREDENTIALS = ['headers', 'client_certificate', 'oauth2'];
const ORGANIZATION_MEMBERS = ['name', 'plan'] as const;
/** Credentials are for one server, and an interval belongs to one mode. */
const PAIRS = [
  ['url', ...CREDENTIALS],
  ['mode', 'summary_minutes'],
];

export interface EndpointChange {
  endpoint: EndpointWithOrganization;
  changes: Partial<EndpointSettings>;
  /** Set if it is to be paused or resumed. */
  paused?: boolean;
  digests: Digests;
}

/** An organization as it is stored, with what the rows so far make of it. */
export interface OrganizationPlan {
  externalId: string;
  stored: { row: Row.Organization; owners: string[]; imported: Digests } | null;
  /** Of the import's environment, deleted ones too. */
  endpoints: StoredEndpoint[];
  /** In both environments, as the limit counts them. */
  endpointCount: number;
  /** Null while it is not there, and no good row has asked for it. */
  values: { name: string; plan: string } | null;
  imported: Digests;
  newOwners: string[];
  newEndpoints: (Omit<NewEndpoint, 'organizationId'> & { paused?: boolean })[];
  changedEndpoints: EndpointChange[];
}

export interface RowResult {
  outcome: 'added' | 'changed' | 'unchanged' | 'deleted';
  /** The members that were changed here too, and stay as they are. */
  kept: string[];
}

function invalid(message: string): Refusal {
  return new Refusal('invalid_request', message);
}

function pick<Values extends object>(values: Values, names: string[]): Partial<Values> {
  const entries = Object.entries(values).filter(([name]) => names.includes(name));
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Partial<Values>;
}

function onlyPlan({ plans }: Product): string {
  const [plan, ...others] = plans.keys();
  if (plan !== undefined && others.length === 0) return plan;
  throw invalid(`plan: a new organization needs one of ${[...plans.keys()].join(', ')}`);
}

/** Returns the members that stay as they are. It refuses before it changes the plan. */
function planOrganization(product: Product, plan: OrganizationPlan, row: CheckedRow): string[] {
  const { id, name, plan: planName, owners } = row.organization;
  if (plan.values === null) {
    plan.values = { name: name ?? id, plan: planName ?? onlyPlan(product) };
    plan.imported = digestsOf(plan.values);
  }

  const file = pick(row.organization, [...ORGANIZATION_MEMBERS]);
  const { taken, kept, digests } = merge({ file, here: plan.values, imported: plan.imported });
  plan.values = { ...plan.values, ...pick(file, taken) };
  plan.imported = digests;

  // Each owner is added once, so that one who has been removed here does not come back.
  for (const email of owners) {
    const digest = digestOf(email);
    if (digest in digests) continue;
    digests[digest] = 'owner';
    if (!plan.stored?.owners.includes(email)) plan.newOwners.push(email);
  }
  return kept;
}

function planUpdate(
  ctx: Context,
  stored: StoredEndpoint,
  row: CheckedRow,
): EndpointChange & { kept: string[] } {
  const file = pick(row.settings, row.given);
  // A setting that is newer than the last import was unset then.
  const imported = stored.imported
    ? { ...digestsOf({ ...withPlainDefaults({}), ...noSecurity }), ...stored.imported }
    : {};
  const { taken, kept, digests } = merge({
    file: { ...file, ...pick(row, ['paused']) },
    here: { ...stored.settings, paused: stored.row.pausedAt !== null },
    imported,
    pairs: PAIRS,
  });

  const changes = pick(file, taken);
  const isMoving = changes.url ? new URL(changes.url).origin !== stored.row.urlOrigin : false;
  if (isMoving) Object.assign(changes, pick(file, CREDENTIALS));
  // What the endpoint would refuse must refuse this row now, and not its whole step later.
  if (Object.keys(changes).length > 0) toChanges(ctx, stored.row, changes);

  // Of an endpoint that was made here, what the file is silent about counts as imported too.
  const whole = { ...digestsOf({ ...stored.settings }), ...digests };
  const paused = taken.includes('paused') ? row.paused : undefined;
  return { endpoint: stored.row, changes, paused, kept, digests: whole };
}

export class Planner {
  /** The line that first spoke of an endpoint, by the endpoint's id and by what the file calls it. */
  private readonly lines = new Map<string, number>();
  private readonly said = new Map<string, { value: string; line: number }>();

  constructor(
    private readonly ctx: Context,
    private readonly product: Product,
  ) {}

  hasMet(endpointId: string): boolean {
    return this.lines.has(endpointId);
  }

  /** A refusal leaves the plan as it was. */
  planRow(plan: OrganizationPlan, row: CheckedRow): RowResult {
    const { external_id: externalId, url } = row.settings;
    const key = `${plan.externalId} ${digestOf(externalId === null ? { url } : externalId)}`;
    const match = findMatch(plan.endpoints, row.settings, (id) => this.hasMet(id));
    this.refuseRepeat(key, match);
    this.refuseContradiction(row);

    const isDeleted = Boolean(match?.row.deletedAt);
    const update = match === undefined || isDeleted ? null : planUpdate(this.ctx, match, row);
    if (match === undefined) {
      refuseIfOld(this.ctx, this.product, row.settings);
      refuseIfFull(plan.endpointCount);
    }
    const kept = planOrganization(this.product, plan, row);
    const id = match?.row.id ?? newUuid(this.ctx.clock.now());
    this.remember(row, [key, id]);

    if (isDeleted) return { outcome: 'deleted', kept };
    if (update === null) {
      plan.newEndpoints.push({
        id,
        settings: row.settings,
        isSecretGiven: row.given.includes('secret'),
        paused: row.paused,
      });
      plan.endpointCount += 1;
      return { outcome: 'added', kept };
    }
    if (!isDeepStrictEqual(update.digests, match?.imported)) plan.changedEndpoints.push(update);
    const isChanged = Object.keys(update.changes).length > 0 || update.paused !== undefined;
    return { outcome: isChanged ? 'changed' : 'unchanged', kept: [...kept, ...update.kept] };
  }

  private refuseRepeat(key: string, match: StoredEndpoint | undefined): void {
    const line = this.lines.get(key) ?? (match && this.lines.get(match.row.id));
    if (line === undefined) return;
    throw invalid(`is the same endpoint as line ${line}. Give each its own external_id.`);
  }

  private refuseContradiction({ organization }: CheckedRow): void {
    for (const name of ORGANIZATION_MEMBERS) {
      const earlier = this.said.get(`${organization.id} ${name}`);
      if (earlier !== undefined && (organization[name] ?? earlier.value) !== earlier.value) {
        throw invalid(`${name}: differs from line ${earlier.line}, of the same organization.`);
      }
    }
  }

  private remember({ line, organization }: CheckedRow, keys: string[]): void {
    for (const key of keys) this.lines.set(key, line);
    for (const name of ORGANIZATION_MEMBERS) {
      const [key, value] = [`${organization.id} ${name}`, organization[name]];
      if (value !== undefined && !this.said.has(key)) this.said.set(key, { value, line });
    }
  }
}
