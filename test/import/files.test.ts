import { Readable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { readMembers } from '@/lib/import/members';
import { readRows } from '@/lib/import/read-rows';

/** Byte by byte, so that every line break and character is split between two chunks. */
async function read(file: string | Buffer) {
  const chunks = [...Buffer.from(file)].map((byte) => Buffer.of(byte));
  const rows = [];
  for await (const row of readRows(Readable.from(chunks))) {
    rows.push('fault' in row ? row : { line: row.line, ...readMembers(row.members) });
  }
  return rows;
}

const url = 'https://acme.example/in';

describe('a file as people save it', () => {
  const row = { organization: '42', name: 'Zoë & Co', url, event_types: ['a.b', 'c'] };

  it.each([
    ['plain', `organization,name,url,event_types\n42,Zoë & Co,${url},"a.b,c"`],
    [
      'by Excel',
      `\uFEFFOrganization;Name;URL;Event Types;\r\n42;Zoë & Co;${url};a.b, c;\r\n;;;;\r\n`,
    ],
    ['with tabs', `organisation\tname\turl\teventTypes\r42\tZoë & Co\t${url}\t["a.b","c"]\r`],
    ['by hand', `organization, name, url, event-types\n42, "Zoë & Co", ${url}, a.b c\n\n`],
    ['by psql', `organization,name,url,event_types,secret\n42,Zoë & Co,${url},"{a.b,c}",NULL\n`],
    ['as JSON Lines', `\uFEFF\r\n${JSON.stringify({ ...row, organization: 42, mode: null })}\r\n`],
  ])('reads the same %s', async (_, file) => {
    expect(await read(file)).toEqual([{ line: 2, ...row }]);
  });

  it.each(['1200', '1,200', '1.200', '1\u00a0200', '1200.0'])('reads the rate %s', async (rate) => {
    const [first] = await read(`organization;url;rate_limit_per_minute\na;${url};${rate}`);
    expect(first.rate_limit_per_minute).toBe(1200);
  });

  it('counts lines as an editor does, and loses only the bad ones', async () => {
    const lines = ['sep=;', 'organization;url;description', `a;${url};"two`, 'lines"'];
    lines.push(`b;${url};"never closed`, `c;${url}`, `d;${url};`, `e;${url};x;y`);

    expect(await read(lines.join('\r\n'))).toEqual([
      { line: 3, organization: 'a', url, description: 'two\nlines' },
      { line: 5, fault: expect.stringContaining('quote') },
      { line: 6, fault: expect.stringContaining('2 cells for 3') },
      { line: 7, organization: 'd', url, description: null },
      { line: 8, fault: expect.stringContaining('4 cells for 3') },
    ]);
  });

  it.each([
    [`acme,${url},their-secret`, /^The file must be JSON Lines, or CSV with a header[^/]*$/],
    ['organization,url,secrte', /Line 1: the column "secrte" is none of/],
    ['organization,url,URL', /two columns are named url/],
    ['[\n{}\n]', /one JSON object on each line/],
    [Buffer.from('\uFEFForganization,url\r\n', 'utf16le'), /not UTF-8/],
    [Buffer.from(`organization,url,name\na,${url},Zoë`, 'latin1'), /^name: .*UTF-8/],
    ['{"external_id": 9007199254740993}', /^external_id: .*quotes/],
  ])('says what is wrong with %j', async (file, message) => {
    await expect(read(file)).rejects.toThrow(message);
  });
});
