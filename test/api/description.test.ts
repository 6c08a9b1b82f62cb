import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { describe, expect, test } from 'vitest';
import { outcomes } from '@/lib/delivery/outcome';
import { productFileJsonSchema } from '@/lib/catalog/product-file';
import { refusalsOf } from '@/server/api/openapi';
import { routeGroups } from '@/server/api/route-table';
import {
  describeInBrowser,
  expectNoSidewaysScroll,
  openPage,
  PHONE,
  see,
} from '../support/browser';
import { sharedApi } from './fixture';

const { world, api } = sharedApi();

const routes = routeGroups.flatMap((group) => group.routes);
const getOpen = (path: string) => fetch(`${api.url}/api/v1${path}`);

describe('the OpenAPI document', () => {
  test('is open to all, and has each call once', async () => {
    const response = await getOpen('/openapi.json');
    const { openapi, servers, paths } = await response.json();

    expect(response.headers.get('access-control-allow-origin')).toBe('*');
    expect(openapi).toBe('3.1.0');
    expect(servers).toEqual([{ url: `${world.ctx.config.publicUrl}/api/v1` }]);
    for (const { path, method, operationId } of routes) {
      expect(paths[path][method.toLowerCase()].operationId).toBe(operationId);
    }
    expect(new Set(routes.map((route) => route.operationId)).size).toBe(routes.length);
  });

  test('has only sound schemas, which their examples meet', async () => {
    const text = await (await getOpen('/openapi.json')).text();
    const parts: { schema: object; example?: object }[] = [];
    const { components } = JSON.parse(
      text.replaceAll('#/components/schemas/', ''),
      (name, value) => {
        // An event type has members of its own that are named `schema` and `example`.
        const isEventType = name === 'properties' || name === 'example';
        if (value?.schema !== undefined && !isEventType) parts.push(value);
        return value;
      },
    );
    const ajv = addFormats(new Ajv2020({ allowUnionTypes: true, schemas: components.schemas }));

    expect(parts.filter(({ example }) => example)).toHaveLength(
      routes.filter(({ body }) => body).length,
    );
    for (const { schema, example } of parts) {
      const validate = ajv.compile(schema);
      if (example !== undefined) expect(validate(example), JSON.stringify(example)).toBe(true);
    }
  });
});

test('the JSON Schema for product files is open to all', async () => {
  expect(await (await getOpen('/product.schema.json')).json()).toEqual(productFileJsonSchema());
});

test('the manual names every call, error and outcome', () => {
  const read = (page: string) => readFileSync(`docs/reference/${page}`, 'utf8').replace(/ +/g, ' ');
  const manual = read('api.md');
  for (const route of routes) {
    expect(manual).toContain(`\`${route.method} ${route.path}\``);
    for (const [status, codes] of refusalsOf(route)) {
      for (const code of codes) expect(manual).toContain(`| ${status} | \`${code}\` |`);
    }
  }
  for (const outcome of outcomes) expect(read('outcomes.md')).toContain(`| \`${outcome}\` |`);
});

describeInBrowser('the reference page', () => {
  test('lists each call, fits a phone, and asks nothing of another site', async () => {
    const page = await openPage();
    const origins = new Set<string>();
    page.on('request', (request) => origins.add(new URL(request.url()).origin));
    await page.goto(`${api.url}/api/v1/docs`);

    await see(page, 'Idempotency-Key');
    const text = await page.locator('body').innerText();
    for (const { summary } of routes) expect(text).toContain(summary);
    expect([...origins]).toEqual([api.url]);
    await page.setViewportSize(PHONE.viewport);
    await expectNoSidewaysScroll(page);
  });
});
