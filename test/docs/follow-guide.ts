// Does what a guide says, block by block, and checks that what it shows comes true.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { blocksOf, type Block } from './pages';
import type { Terminal } from './terminal';

export interface Surroundings {
  terminal: Terminal;
  /** These take the place of the ports 3000 and 4000, the only change that is made to a block. */
  ports: { web: number; receiver: number };
  /** The bodies that the receiver has got. */
  webhooks: () => string[];
}

export type Guide = ReturnType<typeof followGuide>;

const FOREIGN_URL = /https?:\/\/(?!localhost:3000\b|127\.0\.0\.1:4000\b)\S+/;

export function eventually<Result>(check: () => Result | Promise<Result>) {
  return vi.waitFor(check, { timeout: 120_000, interval: 200 });
}

/** An ellipsis stands for any text. */
function toPattern(shown: string) {
  const escaped = shown.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`^${escaped.replaceAll('…', '.+')}$`, 'm');
}

/** A guide may leave out the fields of an object, and the lines around a text. */
function expectShown(actual: string, { language, text, place }: Block) {
  if (language !== 'json') return expect(actual, place).toMatch(toPattern(text.trim()));
  const shown = JSON.parse(text, (_name, value) =>
    typeof value === 'string' && value.includes('…')
      ? expect.stringMatching(toPattern(value))
      : value,
  );
  expect(JSON.parse(actual), `${place}\n${actual}`).toMatchObject(shown);
}

function withOwnPorts(block: Block, { web, receiver }: Surroundings['ports']): Block {
  expect(block.text, `${block.place} would leave this machine`).not.toMatch(FOREIGN_URL);
  const text = block.text
    .replaceAll('localhost:3000', `localhost:${web}`)
    .replace(/(?<=127\.0\.0\.1:|--port )4000\b/g, String(receiver));
  return { ...block, text };
}

export function followGuide(page: string, { terminal, ports, webhooks }: Surroundings) {
  const blocks = blocksOf(page)
    .filter(({ role }) => role !== '')
    .map((block) => withOwnPorts(block, ports));
  let output = '';

  async function run(command: string, next: Block | undefined) {
    const inBackground = /^(.*) &\n$/.exec(command)?.[1];
    if (inBackground !== undefined) return terminal.runInBackground(inBackground);
    if (next?.role !== 'output eventually') return void (output = await terminal.run(command));
    await eventually(async () => {
      output = await terminal.run(command);
      expectShown(output, next);
    });
  }

  async function follow(block: Block, next: Block | undefined) {
    const [role, fileName] = block.role.split('=');
    switch (role) {
      case 'file':
        return writeFile(join(terminal.folder, fileName!), block.text);
      case 'run':
        return run(block.text, next);
      case 'output':
      case 'output eventually':
        return expectShown(output, block);
      case 'output background':
        return eventually(() => expectShown(terminal.backgroundOutput(), block));
      case 'webhook':
        return eventually(() => expectShown(webhooks().at(-1) ?? '{}', block));
      default:
        throw new Error(`${block.place}: "${block.role}" means nothing here.`);
    }
  }

  async function followNext(count: number) {
    for (let done = 0; done < count; done += 1) await follow(blocks.shift()!, blocks[0]);
  }

  return {
    /** Goes on to the end of the section with this heading. */
    async through(heading: string) {
      const count = blocks.findLastIndex((block) => block.heading === heading) + 1;
      expect(count, `${page} has nothing more to run under "${heading}"`).toBeGreaterThan(0);
      await followNext(count);
    },
    toTheEnd: () => followNext(blocks.length),
  };
}
