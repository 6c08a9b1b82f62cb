import { appContext } from '@/app/_server/context';
import { logoImage } from '@/lib/catalog';

/** Pages ask for it with its hash in the query, so a new logo shows at once. */
export async function GET(
  _request: Request,
  { params }: { params: Promise<{ product: string }> },
): Promise<Response> {
  const { product } = await params;
  const image = logoImage(appContext().products.get(product)?.brand.logo ?? '');
  if (image === null) return new Response(null, { status: 404 });

  return new Response(image.bytes, {
    headers: {
      'Content-Type': image.type,
      'Cache-Control': 'public, max-age=86400',
      // An SVG file may hold scripts, which must not run as ours if it is opened by itself.
      'Content-Security-Policy':
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox; frame-ancestors 'none'",
    },
  });
}
