'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import type { FromForm } from '@/lib/values/edit';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import {
  createEndpoint,
  deleteEndpoint,
  endOverlap,
  pauseEndpoint,
  resumeEndpoint,
  retryEndpoint,
  rotateSecret,
  sendTest,
  updateEndpoint,
  type EndpointView,
  type EndpointWithSecret,
  type TestResult,
} from '@/lib/endpoints';
import { recoverEndpoint, type RecoveryStarted } from '@/lib/operations';
import { dismissMissed } from '@/lib/recovery';

type Answer<Data> = Promise<ActionResult<Data>>;

export async function createAction(
  ref: OrganizationRef,
  input: unknown,
  form: FromForm,
): Answer<EndpointWithSecret> {
  return runAction((ctx, actor) => createEndpoint(ctx, actor, ref, input, form));
}

export async function updateAction(
  id: string,
  changes: unknown,
  form: FromForm,
): Answer<EndpointView> {
  return runAction((ctx, actor) => updateEndpoint(ctx, actor, id, changes, form));
}

export async function deleteAction(id: string): Answer<void> {
  return runAction((ctx, actor) => deleteEndpoint(ctx, actor, id));
}

export async function rotateAction(
  id: string,
  input: unknown,
  form: FromForm,
): Answer<EndpointWithSecret> {
  return runAction((ctx, actor) => rotateSecret(ctx, actor, id, input, form));
}

export async function endOverlapAction(id: string, form: FromForm): Answer<EndpointView> {
  return runAction((ctx, actor) => endOverlap(ctx, actor, id, form));
}

export async function testAction(id: string, input: unknown): Answer<TestResult> {
  return runAction((ctx, actor) => sendTest(ctx, actor, id, input));
}

export async function retryAction(id: string): Answer<{ count: number }> {
  return runAction((ctx, actor) => retryEndpoint(ctx, actor, id));
}

export async function pauseAction(id: string): Answer<EndpointView> {
  return runAction((ctx, actor) => pauseEndpoint(ctx, actor, id));
}

export async function resumeAction(id: string): Answer<EndpointView> {
  return runAction((ctx, actor) => resumeEndpoint(ctx, actor, id));
}

export async function dismissAction(id: string, input: unknown): Answer<void> {
  return runAction((ctx, actor) => dismissMissed(ctx, actor, id, input));
}

export async function recoverAction(id: string, input: unknown): Answer<RecoveryStarted> {
  return runAction((ctx, actor) => recoverEndpoint(ctx, actor, id, input));
}
