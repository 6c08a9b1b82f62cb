import { z } from 'zod';
import type { OperationView, Started } from '@/lib/operations';
import { enums } from '@/lib/platform/database/database';
import { time, toTime } from './common';

const sampledEvent = z.object({
  id: z.string(),
  organization: z.string(),
  type: z.string(),
  received_at: time,
});

export const startedResource = z.object({
  count: z.int().describe('How many events the action applies to.'),
  operation_id: z
    .string()
    .nullable()
    .describe('Use this id to follow the progress. Null for a dry run.'),
  sample: z.array(sampledEvent).optional().describe('For a dry run, the newest five events.'),
});

export function toStarted(started: Started): z.infer<typeof startedResource> {
  return {
    count: started.count,
    operation_id: started.operationId,
    sample: started.sample?.map(({ id, organization, type, receivedAt }) => ({
      id,
      organization: organization.externalId,
      type,
      received_at: receivedAt.toISOString(),
    })),
  };
}

export const operationResource = z
  .object({
    id: z.string(),
    kind: z.enum(enums.OperationKind),
    status: z.enum(['running', 'finished']),
    total: z.int().describe('How many events were counted at the start.'),
    done: z.int().describe('For recover and replay, done means queued for sending.'),
    arrived: z
      .int()
      .nullable()
      .describe('For withdraw and erase: how many of the events had arrived already.'),
    stopped_by: z
      .enum(['pause', 'quota'])
      .nullable()
      .describe(
        'Why it ended early: the endpoint was paused or deleted, or the hourly limit was reached.',
      ),
    organization: z
      .string()
      .nullable()
      .describe('Null if the operation is not limited to one organization.'),
    endpoint_id: z.string().nullable(),
    created_at: time,
    finished_at: time.nullable(),
  })
  .meta({ id: 'Operation' });

export function toOperation(view: OperationView): z.infer<typeof operationResource> {
  const { id, kind, status, total, done, arrived } = view;
  return {
    ...{ id, kind, status, total, done, arrived },
    stopped_by: view.stoppedBy,
    organization: view.organization?.externalId ?? null,
    endpoint_id: view.endpointId,
    created_at: view.createdAt.toISOString(),
    finished_at: toTime(view.endedAt),
  };
}
