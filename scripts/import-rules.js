// ESLint rules that keep imports running one way, whether they are spelled `@/…` or `../…`.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import ts from 'typescript';

const root = resolve(import.meta.dirname, '..');

const belowServices = ['lib/domain', 'lib/infra', 'lib/config.ts', 'lib/i18n', 'messages'];
const library = [...belowServices, 'lib/services', 'lib/runtime.ts'];

/** What each part may import besides itself. Tests, benchmarks and scripts may import anything. */
const allowedImports = {
  sdk: [],
  'lib/domain': [],
  'lib/config.ts': ['lib/domain', 'lib/infra'],
  'lib/i18n': ['lib/domain', 'messages'],
  'lib/infra': [...belowServices, 'prisma/generated'],
  'lib/services': belowServices,
  'lib/runtime.ts': library,
  components: [...library, 'app', 'sdk'],
  app: [...library, 'components', 'sdk'],
  server: [...library, 'package.json'],
  worker: library,
  cli: [...library, 'server', 'worker', 'sdk', 'package.json'],
};

const isWithin = (file, part) => file === part || file.startsWith(`${part}/`);

/** Paths are relative to the root. Null for a package. */
function resolveImport(file, specifier) {
  if (!/^(\.|@\/)/.test(specifier)) return null;
  const base = specifier.startsWith('@/') ? specifier.slice(2) : join(dirname(file), specifier);
  const stem = base.replace(/\.js$/, '');
  const candidates = [base, `${stem}.ts`, `${stem}.tsx`, `${stem}/index.ts`];
  const isFile = (path) => existsSync(join(root, path)) && statSync(join(root, path)).isFile();
  return candidates.find(isFile) ?? base;
}

const importsByFile = new Map();

/** Imports of types are left out: they are gone before anything runs. */
function importsOf(file) {
  if (!importsByFile.has(file)) {
    const isOurs = /\.(tsx?|js)$/.test(file) && !isWithin(file, 'prisma/generated');
    const text =
      isOurs && existsSync(join(root, file)) ? readFileSync(join(root, file), 'utf8') : '';
    const imports = ts
      .createSourceFile(file, text, ts.ScriptTarget.Latest)
      .statements.filter((node) => node.moduleSpecifier && !(node.importClause ?? node).isTypeOnly)
      .map((node) => resolveImport(file, node.moduleSpecifier.text));
    importsByFile.set(file, imports.filter(Boolean));
  }
  return importsByFile.get(file);
}

function findChain(from, to, seen = new Set()) {
  if (from === to) return [to];
  if (seen.has(from)) return null;
  seen.add(from);
  for (const next of importsOf(from)) {
    const chain = findChain(next, to, seen);
    if (chain !== null) return [from, ...chain];
  }
  return null;
}

/** Makes a rule of a function that names the fault of one import, or returns null. */
function importRule(findFault) {
  return {
    create(context) {
      const file = relative(root, context.filename);
      function check(node) {
        if (typeof node.source?.value !== 'string') return;
        const target = resolveImport(file, node.source.value);
        const message = target === null ? null : findFault(file, target);
        if (message !== null) context.report({ node, message });
      }
      return {
        ImportDeclaration: check,
        ImportExpression: check,
        ExportAllDeclaration: check,
        ExportNamedDeclaration: check,
      };
    },
  };
}

export const importRules = {
  rules: {
    'one-way': importRule((file, target) => {
      const part = Object.keys(allowedImports).find((name) => isWithin(file, name));
      if (part === undefined) return null;
      const isAllowed = [part, ...allowedImports[part]].some((name) => isWithin(target, name));
      return isAllowed ? null : `${part} may not import ${target}.`;
    }),

    'no-cycle': importRule((file, target) => {
      const chain = importsOf(file).includes(target) ? findChain(target, file) : null;
      return chain === null ? null : `These import each other: ${[file, ...chain].join(' → ')}`;
    }),
  },
};
