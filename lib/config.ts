// The only reader of the environment.

export interface OidcConfig {
  issuer: string;
  clientId: string;
  clientSecret: string;
}

export interface Config {
  port: number;
  host: string;
  /** An origin, without a trailing slash. */
  publicUrl: string;
  databaseUrl: string;
  secret: string;
  productsDir: string;
  /** Exact origins, as `URL.origin` spells them. */
  allowedOrigins: ReadonlySet<string>;
  metricsToken: string | null;
  smtpUrl: string | null;
  mailFrom: string;
  oidc: OidcConfig | null;
  logLevel: string;
}

/** Where to look for programs. */
export function searchPath(): string {
  return process.env.PATH ?? '/usr/local/bin:/usr/bin:/bin';
}
