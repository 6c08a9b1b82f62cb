import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from './fingerprint.js';
import { installIfNeeded } from './install.js';
import { root, run } from './run.js';

const shared = ['package-lock.json', 'tsconfig.json', 'prisma/schema.prisma', 'scripts/build'];

const unbundled = [
  // The dashboard's own bundle must meet the same copy of these.
  ...['next', 'next-intl', 'pg', '@prisma/client'],
  // These are seldom loaded, and some read files that lie beside them.
  ...['@scalar/fastify-api-reference', 'mailparser', 'smtp-server'],
];

const defineRequire = `import { createRequire as createBundleRequire } from 'node:module';
const require = createBundleRequire(import.meta.url);`;

function runTool(script, args, variables) {
  run(process.execPath, [join(root, 'node_modules', script), ...args], variables);
}

export const steps = {
  prisma: {
    title: 'the database client',
    inputs: ['package-lock.json', 'prisma/schema.prisma'],
    output: 'prisma/generated',
    build() {
      runTool('prisma/build/index.js', ['generate', '--no-hints'], {
        // Generating does not use this engine, but would download it unless a file is named.
        PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
        CHECKPOINT_DISABLE: '1',
      });
    },
  },

  sdk: {
    title: 'the client and the verifier',
    inputs: ['package-lock.json', 'sdk'],
    output: 'sdk/dist',
    build() {
      rmSync(join(root, 'sdk/dist'), { recursive: true, force: true });
      runTool('typescript/bin/tsc', ['--project', 'sdk']);
    },
  },

  cli: {
    title: 'the server, the worker and the command line',
    inputs: [...shared, 'package.json', 'cli', 'lib', 'messages', 'sdk', 'server', 'worker'],
    output: 'dist',
    async build() {
      const esbuild = await import('esbuild');
      rmSync(join(root, 'dist'), { recursive: true, force: true });
      await esbuild.build({
        absWorkingDir: root,
        entryPoints: ['cli/main.ts'],
        outdir: 'dist',
        bundle: true,
        // Each command loads only its own code, so the worker never loads Next.
        splitting: true,
        // Finding the libraries' hundreds of files would take half of each command's start.
        external: unbundled,
        // The libraries that are CommonJS load Node's own modules with `require`.
        banner: { js: defineRequire },
        platform: 'node',
        format: 'esm',
        target: 'node20.19',
        logLevel: 'error',
      });
    },
  },

  dashboard: {
    title: 'the dashboard, which takes about a minute',
    inputs: [
      ...shared,
      ...['app', 'components', 'lib', 'messages', 'public', 'sdk'],
      ...['next.config.js', 'postcss.config.js', 'proxy.ts'],
    ],
    output: '.next',
    build() {
      // A Turbopack build links into node_modules, and breaks when it is packed.
      runTool('next/dist/bin/next', ['build', '--webpack'], {
        NODE_ENV: 'production',
        NEXT_TELEMETRY_DISABLED: '1',
      });
    },
  },
};

/** A step is skipped while its output carries the fingerprint of its inputs. */
export async function buildIfNeeded(names = Object.keys(steps)) {
  for (const name of names) {
    const { title, inputs, output, build } = steps[name];
    const stamp = join(root, output, '.fingerprint');
    const current = fingerprint(inputs);
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === current) continue;

    installIfNeeded({ dev: true });
    console.error(`Building ${title}…`);
    rmSync(stamp, { force: true });
    await build();
    writeFileSync(stamp, current);
  }
}
