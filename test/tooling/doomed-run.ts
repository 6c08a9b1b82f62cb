// A test run in small, which starts what is hardest to end and then waits to be killed.
import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startPrivatePostgres } from '@/lib/platform/postgres/private-postgres';
import { startRun } from '../support/run';

const { folder } = await startRun();
await startPrivatePostgres(folder);
const postgres = parseInt(await readFile(join(folder, 'postgres/postmaster.pid'), 'utf8'));

const frozen = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
frozen.kill('SIGSTOP');

console.log(JSON.stringify({ folder, pids: [postgres, frozen.pid] }));
