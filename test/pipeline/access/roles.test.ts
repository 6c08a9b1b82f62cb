import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { isRefusal } from '@/lib/values/refusal';
import { sharedWorld } from '../../support/world';
import { dumpDatabase } from '../fixture';
import { setScene, type ActorName, type Scene } from './scene';
import { aboutTheActor, rules, type Rule } from './table';

const world = sharedWorld();
const root = join(import.meta.dirname, '../../..');

function readSources(folder: string) {
  return readdirSync(join(root, folder), { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => join(root, folder, file))
    .map((path) => ({ path, source: readFileSync(path, 'utf8') }));
}

/** The file of each service, which is an exported function that takes an actor, by the function's name. */
const files = new Map(
  readSources('lib')
    .filter(({ path }) => !path.endsWith('access/permissions.ts'))
    .flatMap(({ path, source }) =>
      [...source.matchAll(/^export (?:async )?function\*? (\w+)[^(]*\(([^)]*)\)/gm)]
        .filter(([, , parameters]) => /: \w*Actor\b/.test(parameters))
        .map(([, name]) => [name, path]),
    ),
);

const serviceOf = (title: string) => title.split(':')[0];

/** Each outsider, and the insider who has the same role. */
const sameRoleInside = {
  otherOwner: 'owner',
  otherPortal: 'portalOwner',
  otherConfinedKey: 'confinedKey',
  otherProductKey: 'adminKey',
  testKey: 'adminKey',
};

function expectedAnswer(rule: Rule, name: ActorName) {
  if (rule.allowed.includes(name)) return 'allowed';
  if (rule.exceptions?.[name]) return rule.exceptions[name];

  const insider = sameRoleInside[name];
  const isKeyThatFallsShort = name.endsWith('Key') && !rule.allowed.includes(insider);
  if (insider === undefined || isKeyThatFallsShort) return 'forbidden';
  return rule.outsiders ?? 'not_found';
}

async function tryAs(service, rule: Rule, scene: Scene, name: ActorName) {
  const actor = scene.actors[name];
  try {
    const result = await service(world.ctx, actor, ...rule.input(scene, actor));
    if (result?.[0]?.error) return result[0].error.code;
    if (rule.shows === undefined) return 'allowed';

    const shown = result instanceof Readable ? await text(result) : JSON.stringify(result);
    return shown.includes(rule.shows(scene)) ? 'allowed' : 'nothing';
  } catch (error) {
    return isRefusal(error) ? error.code : error.message;
  }
}

/** A refused publish leaves its note, and the queue keeps house by itself. */
async function readState() {
  const lines = await dumpDatabase(world.ctx.db);
  return lines.filter((line) => !/^(pgboss\.|public\.refused_publishes)/.test(line));
}

describe('each service, as each role and from outside', () => {
  let unspoiled: Scene | undefined;

  it('is in the table, unless only other services use it', () => {
    const imported = ['app', 'cli', 'components', 'server', 'worker']
      .flatMap(readSources)
      .flatMap(({ source }) => [...source.matchAll(/\{([^}]*)\} from '@\/lib\//g)])
      .flatMap(([, names]) => names.match(/\w+/g));
    const known = [...Object.keys(rules).map(serviceOf), ...aboutTheActor];

    const services = [...new Set(imported)].filter((name) => files.has(name));
    expect(services).toContain('rotateSecret');
    expect(services.filter((name) => !known.includes(name))).toEqual([]);
    expect(known.filter((name) => !files.has(name))).toEqual([]);
  });

  it.each(Object.entries(rules))('%s', async (title, rule) => {
    const service = (await import(files.get(serviceOf(title))))[serviceOf(title)];
    let scene = unspoiled ?? (await setScene(world));
    unspoiled = undefined;
    const names = Object.keys(scene.actors);
    const answers = {};

    const before = await readState();
    for (const name of names.filter((name) => !rule.allowed.includes(name))) {
      answers[name] = await tryAs(service, rule, scene, name);
    }
    const afterRefusals = await readState();

    for (const name of rule.allowed) {
      answers[name] = await tryAs(service, rule, scene, name);
      if (rule.usesUp) scene = await setScene(world);
    }

    const expected = names.map((name) => [name, expectedAnswer(rule, name)]);
    expect(answers).toEqual(Object.fromEntries(expected));
    expect(afterRefusals).toEqual(before);
    unspoiled = scene;
  });
});
