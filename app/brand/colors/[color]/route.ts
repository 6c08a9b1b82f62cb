import { paletteOf, type Palette } from '@/lib/values/palette';

/** A style sheet, as the policy would refuse an inline style that changes within a page's life. */
export async function GET(
  _request: Request,
  { params }: { params: Promise<{ color: string }> },
): Promise<Response> {
  const { color } = await params;
  if (!/^[0-9a-f]{6}$/.test(color)) return new Response(null, { status: 404 });

  const light = paletteOf(`#${color}`, 'light');
  const dark = paletteOf(`#${color}`, 'dark');
  const names = Object.keys(light) as (keyof Palette)[];
  const rules = names.map((name) => `--color-${name}:light-dark(${light[name]},${dark[name]})`);
  return new Response(`:root{${rules.join(';')}}`, {
    headers: { 'Content-Type': 'text/css', 'Cache-Control': 'public, max-age=86400' },
  });
}
