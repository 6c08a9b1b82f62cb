import { isRefusal } from '@/lib/values/refusal';
import { SetupError } from '@/lib/values/setup-error';
import { errorCode } from '@/lib/platform/read-error';

/** What the operator can mend is said in a sentence. Only a fault of ours shows its stack. */
export function describeFailure(error: unknown): string {
  if (error instanceof SetupError || isRefusal(error)) return error.message;
  if (!(error instanceof Error)) return String(error);

  if ('syscall' in error && error.syscall === 'listen') {
    return errorCode(error) === 'EADDRINUSE' && 'port' in error
      ? `Port ${String(error.port)} is in use. Stop what uses it, or choose another port.`
      : `${error.message}. Check HOST and PORT.`;
  }
  return 'syscall' in error ? error.message : (error.stack ?? error.message);
}
