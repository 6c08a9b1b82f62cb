import { describeFailure } from './describe-failure';
import { createProgram } from './program';
import { listenForStop } from './stopping';

// A reader that went away, as with `| head`, is no reason to leave a database running.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await createProgram(listenForStop()).parseAsync();
} catch (error) {
  console.error(describeFailure(error));
  process.exitCode = 1;
}

// Next leaves timers running, so the process would not end by itself.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
