import type { Context } from '@/lib/context';
import { announce, newsOf } from '@/lib/delivery';
import type { Row } from '@/lib/platform/database/database';
import { lockByName } from '@/lib/platform/database/named-lock';
import type { Step } from './operation';
import { recoverSome } from './recover/recover-some';
import { replaySome } from './replay/replay-some';
import { eraseSome } from './withdraw/erase-events';
import { withdrawSome } from './withdraw/withdraw-events';

const steps: Record<Row.OperationKind, Step> = {
  recover: recoverSome,
  replay: replaySome,
  withdraw: withdrawSome,
  erase: eraseSome,
};

/** Does one step of an operation, and returns whether another should follow. */
export function advanceOperation(ctx: Context, id: string): Promise<boolean> {
  return ctx.db.$transaction(async (tx) => {
    // A worker that was given up for dead may still take steps. This is not the row's own lock,
    // which a pause takes after the organization's.
    await lockByName(tx, `operation ${id}`);
    const running = { id, status: 'running' } as const;
    const operation = await tx.operation.findUnique({ where: running });
    if (operation === null) return false;
    if (await steps[operation.kind](ctx, tx, operation)) return true;

    const data = { status: 'finished', endedAt: ctx.clock.now() } as const;
    await tx.operation.updateMany({ where: running, data });
    await tx.operationEvent.deleteMany({ where: { operationId: id } });
    const { endpointId, organizationId } = operation;
    if (endpointId !== null && organizationId !== null) {
      // An ordered endpoint holds what the operation has queued until all of it is there.
      await announce(ctx, tx, newsOf([{ endpointId, organizationId }], 'settings', data.endedAt));
    }
    return false;
  });
}
