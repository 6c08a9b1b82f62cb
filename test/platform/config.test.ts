import { describe, expect, it } from 'vitest';
import { readSettings } from '@/lib/config';

const SECRET = 's'.repeat(32);

describe('settings', () => {
  it('are safe by default', () => {
    expect(readSettings({})).toMatchObject({
      port: 3000,
      host: '127.0.0.1',
      publicUrl: 'http://localhost:3000',
      databaseUrl: null,
      allowedOrigins: new Set(),
      metricsToken: null,
      workerPort: null,
      oidc: null,
    });
  });

  it('count an empty variable as unset', () => {
    expect(readSettings({ PORT: '', SMTP_URL: ' ', DATABASE_URL: '' })).toEqual(readSettings({}));
  });

  it('take values as people write them', () => {
    const settings = readSettings({
      PORT: '8080\r',
      PUBLIC_URL: 'HTTPS://Hooks.Example.com:443/',
      POSTBODE_ALLOWED_ORIGINS: 'https://localhost:8443/, http://Chat.internal:8065,',
      DATABASE_URL: 'postgresql://postbode@/postbode?host=/var/run/postgresql',
      POSTBODE_SECRET: `${SECRET}\n`,
      LOG_LEVEL: 'WARN',
    });
    expect(settings).toMatchObject({
      port: 8080,
      publicUrl: 'https://hooks.example.com',
      allowedOrigins: new Set(['https://localhost:8443', 'http://chat.internal:8065']),
      secret: SECRET,
      mailFrom: 'webhooks@hooks.example.com',
      logLevel: 'warn',
    });
  });

  it.each([
    [{ PORT: '70000' }, 'PORT must be from 1 to 65535'],
    [{ PUBLIC_URL: 'hooks.example.com' }, 'PUBLIC_URL must be a scheme'],
    [{ PUBLIC_URL: 'https://example.com/hooks' }, 'PUBLIC_URL must be a scheme'],
    [{ POSTBODE_ALLOWED_ORIGINS: 'http://a.test,https://*.test' }, 'ORIGINS, item 2, must be'],
    [{ DATABASE_URL: 'postgres://db/postbode' }, 'POSTBODE_SECRET is needed with DATABASE_URL'],
    [{ POSTBODE_SECRET: 'short' }, 'POSTBODE_SECRET must have 32 characters'],
    [{ SMTP_URL: 'mail.example.com:25' }, 'SMTP_URL must be a URL'],
    [{ MAIL_FROM: 'Acme' }, 'MAIL_FROM must be an address'],
    [{ OIDC_CLIENT_ID: 'postbode' }, 'OIDC_ISSUER is needed with OIDC_CLIENT_ID'],
    [{ LOG_LEVEL: 'loud' }, 'LOG_LEVEL must be one of'],
  ])('refuse %j', (variables, message) => {
    expect(() => readSettings(variables)).toThrow(message);
  });

  it('name every fault at once, and repeat no password', () => {
    const read = () => readSettings({ PORT: 'x', DATABASE_URL: 'postgres://u:hunter#2@db/x' });
    expect(read).toThrow(/^PORT .*\nDATABASE_URL .*percent-encoded\nPOSTBODE_SECRET /);
    expect(read).not.toThrow(/hunter/);
  });
});

describe('settings that a platform supplies', () => {
  it("ignores the address that Kubernetes injects under the worker port's name", () => {
    expect(readSettings({ POSTBODE_WORKER_PORT: 'tcp://10.0.0.1:3001' }).workerPort).toBeNull();
  });

  it("takes libpq's variables for what the URL leaves out", () => {
    const { databaseUrl } = readSettings({
      DATABASE_URL: 'postgres://db/postbode?sslmode=verify-ca',
      POSTBODE_SECRET: 'x'.repeat(32),
      PGSSLMODE: 'disable',
      PGSSLROOTCERT: '/ca.pem',
    });
    expect(databaseUrl).toBe('postgres://db/postbode?sslmode=verify-ca&sslrootcert=%2Fca.pem');
  });

  it.each(['4', '8.5', 'many'])('refuses %s database connections', (count) => {
    expect(() => readSettings({ POSTBODE_DB_CONNECTIONS: count })).toThrow('from 5 to 999');
  });
});
