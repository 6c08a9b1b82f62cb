import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf, headingsOf, pagesIn, withoutBlocks } from './pages';

const pages = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...pagesIn('docs')];

/** A block without a language counts too, or leaving that out would hide a command. */
const SHELLS = ['sh', 'bash', 'shell', 'console', ''];

function relativeLinksOf(page: string) {
  const prose = withoutBlocks(readFileSync(page, 'utf8'));
  return [...prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

/** As GitHub makes them. */
function anchorsOf(page: string) {
  return headingsOf(readFileSync(page, 'utf8')).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

test('every relative link leads to a file, and every anchor to a heading', () => {
  const links = pages.flatMap(relativeLinksOf);
  const broken = links.filter(
    ({ target, anchor }) =>
      !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor)),
  );
  expect(links.length).toBeGreaterThan(pages.length);
  expect(broken).toEqual([]);
});

test('the index leads to every page', () => {
  const listed = [
    'docs/README.md',
    ...relativeLinksOf('docs/README.md').map(({ target }) => target),
  ];
  expect(pagesIn('docs').filter((page) => !listed.includes(page))).toEqual([]);
});

test('every shell block of a guide is either run, or excused with a reason', () => {
  const undecided = pagesIn('docs/guides')
    .flatMap(blocksOf)
    .filter(({ language }) => SHELLS.includes(language))
    .filter(({ role, excuse }) => (role === 'run') === (excuse !== undefined));
  expect(undecided.map(({ place }) => place)).toEqual([]);
});
