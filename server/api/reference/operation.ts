import type { SchemaCollector } from '../json-schema';
import type { Route } from '../route';
import { keysOf, pathFieldsOf, queryFieldsOf, refusalsOf } from '../route-facts';
import { fieldList, memberList, typeLabel } from './fields';
import { html, type Html } from './html';

function curlExample({ method, path, body }: Route, baseUrl: string): string {
  const filledPath = path.replace(/\{(\w+)\}/g, (_, name: string) => `$${name.toUpperCase()}`);
  const lines = [
    `curl ${method === 'GET' ? '' : `-X ${method} `}"${baseUrl}${filledPath}"`,
    '-H "Authorization: Bearer $POSTBODE_KEY"',
  ];
  if (body !== undefined) {
    const json = JSON.stringify(body.example, null, 2).replaceAll('\n', '\n  ');
    lines.push('-H "Content-Type: application/json"', `-d '${json}'`);
  }
  return lines.join(' \\\n  ');
}

function answers(route: Route, schemas: SchemaCollector): Html[] {
  return Object.entries(route.answers).map(([status, zodSchema]) => {
    const schema = zodSchema && schemas.describe(zodSchema);
    return html`<p><b class="status">${status}</b> ${schema ? typeLabel(schema) : 'no body'}</p>
      ${schema !== null && memberList(schema)}`;
  });
}

function refusals(route: Route): Html[] {
  return [...refusalsOf(route)].map(
    ([status, codes]) => html`<li><b>${status}</b> ${codes.join(', ')}</li>`,
  );
}

function titled(title: string, list: Html | false): Html | false {
  return (
    list &&
    html`<h4>${title}</h4>
      ${list}`
  );
}

export function methodBadge({ method }: Route): Html {
  return html`<span class="method ${method.toLowerCase()}">${method}</span>`;
}

export function operationSection(route: Route, schemas: SchemaCollector, baseUrl: string): Html {
  const { body } = route;
  const bodyFields =
    body !== undefined && memberList(schemas.describe(body.schema), { marksRequired: true });
  return html`<article id="${route.operationId}" class="operation">
    <div>
      <h3>${route.summary}</h3>
      <p class="call">${methodBadge(route)} <code>${route.path}</code></p>
      <p>${route.description} <span class="keys">Keys: ${keysOf(route).join(', ')}.</span></p>
      ${titled('Path', fieldList(pathFieldsOf(route)))}
      ${titled('Query', fieldList(queryFieldsOf(route, schemas)))} ${titled('Body', bodyFields)}
      <h4>Answer</h4>
      ${answers(route, schemas)}
    </div>
    <div class="example">
      <pre>${curlExample(route, baseUrl)}</pre>
      <h4>Errors</h4>
      <ul class="refusals">
        ${refusals(route)}
      </ul>
    </div>
  </article>`;
}
