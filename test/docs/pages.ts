// The manual, as its tests read it. CONTRIBUTING.md explains the words after a block's language.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Block {
  language: string;
  /** What follows the language, such as `run` or `output eventually`. */
  role: string;
  text: string;
  /** Why it is not run, from a comment just above it. */
  excuse: string | undefined;
  heading: string;
  /** The page and the line. */
  place: string;
}

const FENCED = /^ *```(?<info>.*)\n(?<text>[^]*?)^ *```$/gm;
const HEADING = /^#+ (.+)$/gm;
const EXCUSE = /<!-- Not run: (.+) -->\s*$/;

export function pagesIn(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name))
    .sort();
}

export function withoutBlocks(markdown: string) {
  return markdown.replace(FENCED, '');
}

export function headingsOf(markdown: string) {
  return [...withoutBlocks(markdown).matchAll(HEADING)].map(([, heading]) => heading!);
}

export function blocksOf(page: string): Block[] {
  const markdown = readFileSync(page, 'utf8');
  return [...markdown.matchAll(FENCED)].map(({ groups, index }) => {
    const above = markdown.slice(0, index);
    const [language = '', ...role] = groups!.info!.split(' ');
    return {
      language,
      role: role.join(' '),
      text: groups!.text!,
      excuse: EXCUSE.exec(above)?.[1],
      heading: headingsOf(above).at(-1) ?? '',
      place: `${page}:${above.split('\n').length}`,
    };
  });
}
