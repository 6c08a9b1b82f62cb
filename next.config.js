import createNextIntlPlugin from 'next-intl/plugin';

const withNextIntl = createNextIntlPlugin('./app/_server/intl-config.ts');

// Those that differ from page to page, such as who may frame it, are set by proxy.ts.
const securityHeaders = {
  'X-Content-Type-Options': 'nosniff',
  // A sign-in link carries its token in the URL, which no other site may learn.
  'Referrer-Policy': 'same-origin',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Permissions-Policy': 'camera=(), microphone=(), geolocation=()',
  'X-Robots-Tag': 'noindex',
};

export default withNextIntl({
  poweredByHeader: false,
  agentRules: false,
  images: { unoptimized: true },
  // `npm run typecheck` does this, so a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: { authInterrupts: true, optimizePackageImports: ['radix-ui'] },
  headers: () => [
    {
      source: '/:path*',
      headers: Object.entries(securityHeaders).map(([key, value]) => ({ key, value })),
    },
  ],
});
