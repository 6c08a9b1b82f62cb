import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { colord } from 'colord';
import { expect, test } from 'vitest';
import { loadProducts } from '@/lib/catalog/load-products';
import { logoImage } from '@/lib/catalog/logo';
import { parseProductFile } from '@/lib/catalog/product-file-parser';
import { paletteOf } from '@/lib/values/palette';
import { temporaryFolder } from '../support/temporary-folder';

const SVG = '<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>';

async function loadWith(changes: object, files: Record<string, string> = {}) {
  const folder = await temporaryFolder();
  const korzen = JSON.parse(await readFile('products/korzen.json', 'utf8'));
  const all = { ...files, 'korzen.json': JSON.stringify({ ...korzen, ...changes }) };
  for (const [name, text] of Object.entries(all)) await writeFile(join(folder, name), text);
  return loadProducts(folder).get('korzen')!;
}

test('a logo file becomes part of the text that other processes get', async () => {
  const product = await loadWith({ brand: { logo: './logo.png' } }, { 'logo.png': SVG });
  const image = logoImage(product.brand.logo!)!;
  expect([image.type, image.bytes.toString()]).toEqual(['image/svg+xml', SVG]);
  expect(parseProductFile(product.source.json)).toMatchObject({
    product: { brand: product.brand },
  });
});

test.for(['#FF0000', ' #f00 ', 'ff0000', 'red', 'rgb(255, 0, 0)', 'hsl(0 100% 50%)'])(
  'the colour %j is red',
  async (color) => {
    expect((await loadWith({ brand: { color } })).brand.color).toBe('#ff0000');
  },
);

test('origins are spelled as a browser does', async () => {
  const embedOrigins = [' HTTPS://App.Example.com:443/', 'https://*.bücher.example'];
  expect((await loadWith({ embedOrigins })).embedOrigins).toEqual([
    'https://app.example.com',
    'https://*.xn--bcher-kva.example',
  ]);
});

test.for<[object, RegExp]>([
  [{ brand: { logo: 'gone.png' } }, /brand\.logo: .*gone\.png cannot be read/],
  [{ brand: { logo: 'notes.txt' } }, /brand\.logo: .*notes\.txt is not a PNG/],
  [{ brand: { logo: 'large.svg' } }, /brand\.logo: .*large\.svg is larger than 200 KB/],
  [{ brand: { logo: 'http://example.com/logo.png' } }, /brand\.logo: must be an https URL/],
  [{ brand: { color: '#ff000080' } }, /brand\.color: must be an opaque colour/],
  [{ brand: { color: 'red;}' } }, /brand\.color: must be/],
  [{ brand: { colour: 'red' } }, /brand\.colour: is not a known field/],
  [{ brand: { homeUrl: 'example.com' } }, /brand\.homeUrl: must be a whole URL/],
  [{ brand: { supportUrl: 'javascript:void(0)' } }, /brand\.supportUrl: .* or mailto:/],
  ...['*', 'https://*', 'https://*.com', 'example.com', 'https://a.example/app', 'https://a;b'].map(
    (origin): [object, RegExp] => [
      { embedOrigins: [origin] },
      /embedOrigins\[0\]: must be an origin/,
    ],
  ),
])('%j is refused, naming file and field', async ([changes, message]) => {
  const files = { 'notes.txt': 'No image.', 'large.svg': SVG.padEnd(300_000) };
  await expect(loadWith(changes, files)).rejects.toThrow(
    new RegExp(`korzen\\.json: ${message.source}`),
  );
});

test.for(['light', 'dark'] as const)('any colour is readable in the %s theme', async (theme) => {
  const css = await readFile('app/globals.css', 'utf8');
  function ours(name: string) {
    const [, light, dark] = new RegExp(`--color-${name}: light-dark\\((.+), (.+)\\)`).exec(css)!;
    return { light, dark }[theme]!;
  }
  const levels = ['00', '33', '77', 'bb', 'ff'];
  const colors = levels.flatMap((r) => levels.flatMap((g) => levels.map((b) => `#${r}${g}${b}`)));

  for (const color of colors) {
    const palette = paletteOf(color, theme);
    const grounds = [palette['accent-soft'], ...['surface', 'canvas', 'subtle'].map(ours)];
    const texts = [
      [palette['on-accent'], palette['accent-fill']],
      [palette['on-accent'], palette['accent-hover']],
      [ours('muted'), palette['accent-soft']],
      ...grounds.map((ground) => [palette['accent-ink'], ground]),
    ];
    for (const [ink, ground] of texts) {
      expect(colord(ink!).contrast(ground), color).toBeGreaterThanOrEqual(4.5);
    }
    expect(colord(palette.accent).contrast(ours('surface')), color).toBeGreaterThanOrEqual(3);
  }
});

test('a colour that is readable as it is stays as it is', () => {
  expect(paletteOf('#0f766e', 'light').accent).toBe('#0f766e');
  expect(paletteOf('#ffdd00', 'light')['accent-fill']).toBe('#ffdd00');
  expect(paletteOf('#ffdd00', 'dark').accent).toBe('#ffdd00');
});
