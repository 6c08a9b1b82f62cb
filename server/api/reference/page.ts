import { createHash } from 'node:crypto';
import type { Answer } from '../../http/answer';
import { problemResource } from '../../http/problem';
import { collectSchemas, type SchemaCollector } from '../json-schema';
import { API_ROOT } from '../route';
import { API_SUMMARY } from '../route-facts';
import { routeGroups } from '../route-table';
import { memberList, typeLabel } from './fields';
import { Html, html } from './html';
import { methodBadge, operationSection } from './operation';
import { stylesheet } from './stylesheet';

const policy = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(stylesheet).digest('base64')}'`,
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

function navigation(): Html {
  const groups = routeGroups.map(({ name, routes }) => {
    const links = routes.map(
      (route) => html`<a href="#${route.operationId}">${methodBadge(route)} ${route.summary}</a>`,
    );
    return html`<p>${name}</p>
      ${links}`;
  });
  return html`<nav aria-label="Calls">
    <a class="brand" href="#top">Postbode API</a>
    ${groups}
    <p>More</p>
    <a href="#objects">Objects</a>
    <a href="${API_ROOT}/openapi.json">OpenAPI document</a>
  </nav>`;
}

function introduction(baseUrl: string, schemas: SchemaCollector): Html {
  const problem = typeLabel(schemas.describe(problemResource));
  return html`<header id="top">
    <h1>API reference</h1>
    <p>${API_SUMMARY}</p>
    <dl>
      <dt>Base URL</dt>
      <dd><code>${baseUrl}</code></dd>
      <dt>Keys</dt>
      <dd>
        Send <code>Authorization: Bearer &lt;key&gt;</code>. Each call names the roles that may make
        it.
      </dd>
      <dt>Errors</dt>
      <dd>
        A ${problem} with a stable <code>code</code>. After a 503, wait for
        <code>Retry-After</code> and try again.
      </dd>
      <dt>For tools</dt>
      <dd>
        <a href="${API_ROOT}/openapi.json">OpenAPI 3.1</a>, and a read-only MCP server at
        <code>${baseUrl}/mcp</code>
      </dd>
      <dt>Calls</dt>
      <dd class="contents">
        ${routeGroups.map(({ name }) => html`<a href="#${name}">${name}</a>`)}
      </dd>
    </dl>
  </header>`;
}

function content(baseUrl: string): Html {
  const schemas = collectSchemas();
  const intro = introduction(baseUrl, schemas);
  const groups = routeGroups.map(
    ({ name, description, routes }) =>
      html`<section id="${name}">
        <h2>${name}</h2>
        <p>${description}</p>
        ${routes.map((route) => operationSection(route, schemas, baseUrl))}
      </section>`,
  );
  const objects = Object.entries(schemas.named).map(
    ([name, schema]) =>
      html`<article id="${name}">
        <h3>${name}</h3>
        ${memberList(schema)}
      </article>`,
  );
  return html`<main>
    ${intro} ${groups}
    <section id="objects">
      <h2>Objects</h2>
      ${objects}
    </section>
  </main>`;
}

/** The API's reference: one page without scripts, which loads nothing else. */
export function referencePage(publicUrl: string): Answer {
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Postbode API reference</title>
        ${new Html(`<style>${stylesheet}</style>`)}
      </head>
      <body>
        ${navigation()} ${content(publicUrl + API_ROOT)}
      </body>
    </html>`;
  return {
    status: 200,
    content: { type: 'text/html; charset=utf-8', text: page.markup },
    headers: { 'Content-Security-Policy': policy },
  };
}
