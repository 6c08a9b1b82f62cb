import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '@/lib/platform/package-root';

export default function setup() {
  execFileSync(process.execPath, [join(packageRoot(), 'scripts/build.js')], { stdio: 'inherit' });
}
