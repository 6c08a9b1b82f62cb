// A visitor of the dashboard without a browser: it keeps cookies, and follows redirects.
import { request as requestHttp, type IncomingMessage } from 'node:http';
import { request as requestHttps } from 'node:https';
import { text } from 'node:stream/consumers';
import { testCa } from './certificates';

export interface Landing {
  url: URL;
  status: number;
  headers: IncomingMessage['headers'];
  /** Without scripts, which hold every message of the language. */
  html: string;
}

function send(url: URL, cookie: string, form?: URLSearchParams): Promise<IncomingMessage> {
  const options = {
    method: form ? 'POST' : 'GET',
    headers: { cookie, ...(form && { 'content-type': 'application/x-www-form-urlencoded' }) },
  };
  return new Promise((resolve, reject) => {
    const request =
      url.protocol === 'https:'
        ? requestHttps(url, { ...options, ca: testCa().pem }, resolve)
        : requestHttp(url, options, resolve);
    request.on('error', reject).end(form?.toString());
  });
}

export function createVisitor(siteUrl: string, cookies = new Map<string, string>()) {
  /** Every `Set-Cookie` that it was sent. */
  const setCookies: string[] = [];

  async function open(target: string | URL, form?: URLSearchParams): Promise<Landing> {
    const url = new URL(target, siteUrl);
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const response = await send(url, cookie, form);
    const body = await text(response);
    for (const header of response.headers['set-cookie'] ?? []) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(header)!;
      setCookies.push(header);
      if (value === '') cookies.delete(name!);
      else cookies.set(name!, value!);
    }

    const { headers, statusCode } = response;
    if (headers.location) return open(new URL(headers.location, url));
    return { url, status: statusCode!, headers, html: body.replace(/<script.*?<\/script>/gs, '') };
  }

  async function post(action: string, fields: Record<string, string> = {}) {
    const { csrfToken } = JSON.parse((await open('/api/auth/csrf')).html);
    return open(`/api/auth/${action}`, new URLSearchParams({ csrfToken, ...fields }));
  }

  return {
    open,
    setCookies,
    useLink: (link: string) =>
      post('callback/link', { token: new URL(link).searchParams.get('token')! }),
    useOidc: (wantedPage: string) => post('signin/oidc', { callbackUrl: wantedPage }),
    signOut: () => post('signout'),
    /** Someone who has copied its cookies as they are now. */
    copy: () => createVisitor(siteUrl, new Map(cookies)),
  };
}
