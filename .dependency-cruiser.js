// The rules of who may import whom. `npm run check:imports` applies them.

/** These two hold what all features share, and are imported file by file. */
const shared = '^lib/(values|platform)/';
const faces = '^lib/[^/]+/(index|browser)\\.ts$';

export default {
  forbidden: [
    {
      name: 'no-cycle-between-files',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    {
      name: 'no-cycle-between-features',
      severity: 'error',
      scope: 'folder',
      from: { path: '^lib/[^/]+$' },
      to: { circular: true },
    },
    {
      name: 'only-through-the-face',
      comment: "Import a feature's index.ts, or in a browser its browser.ts.",
      severity: 'error',
      from: { path: '^(lib/[^/]+|[^/]+)' },
      to: { path: '^lib/[^/]+/', pathNot: ['^$1/', shared, faces] },
    },
    {
      name: 'lib-knows-no-entry-point',
      severity: 'error',
      from: { path: '^lib/' },
      to: { path: '^(app|cli|components|server|worker)/' },
    },
    {
      name: 'sdk-stands-alone',
      severity: 'error',
      from: { path: '^sdk/' },
      to: { pathNot: '^sdk/', dependencyTypesNot: ['core'] },
    },
  ],
  options: {
    // The context names a type of several features, and every feature names the context.
    exclude: '^(lib/context\\.ts|prisma/generated|sdk/dist|node_modules)',
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: 'specify',
  },
};
