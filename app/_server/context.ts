import type { Context } from '@/lib/context';

/** The web process makes one context, and shares it with Next's bundle through a global. */
export function appContext(): Context {
  const ctx = Reflect.get(globalThis, Symbol.for('postbode.context')) as Context | undefined;
  if (ctx === undefined) throw new Error('The dashboard runs only inside `postbode web`.');
  return ctx;
}
