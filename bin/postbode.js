#!/usr/bin/env node
import { existsSync } from 'node:fs';

const main = new URL('../dist/main.js', import.meta.url);

if (!existsSync(main)) {
  console.error('Postbode is not built yet. Run: npm run build');
  process.exit(1);
}

// React and Next choose their build by this, and only the production one is made.
process.env.NODE_ENV = 'production';
process.env.NEXT_TELEMETRY_DISABLED = '1';
await import(main.href);
