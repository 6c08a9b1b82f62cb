import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mask, secretsOf } from '@/lib/destinations/http/mask';
import { startSender } from './fixture';

const PATH = "/hooks/T0k3n-caf%C3%A9-Zq?sig=a%2Fb+c'd&x=1";
const customHeaders = { Authorization: 'Bearer s3cr"et<9>' };

async function excerptOf(body: string | Buffer, path = PATH) {
  const { post, addReceiver } = await startSender();
  const receiver = await addReceiver({
    respond: (request, response) => void response.writeHead(404, request.path).end(body),
  });
  const result = await post(receiver.origin + path, { customHeaders });
  expect(result.error).toBe('The endpoint answered 404 Not Found.');
  return result.response;
}

test.each([
  ['as it was sent', PATH],
  ['without the query', '/hooks/T0k3n-caf%C3%A9-Zq'],
  ['decoded', "/hooks/T0k3n-café-Zq?sig=a/b c'd&x=1"],
  ['encoded again', encodeURIComponent(PATH)],
  ['in lower case', PATH.toLowerCase()],
  ['in HTML', '&#x2F;hooks&#47;T0k3n-caf&#233;-Zq?sig=a%2Fb+c&#39;d&amp;x=1'],
  ['in JSON', String.raw`\/hooks\/T0k3n-caf\u00e9-Zq?sig=a\/b+c\u0027d\u0026x=1`],
  ['in HTML in JSON', String.raw`/hooks/T0k3n-café-Zq?sig=a/b+c\u0026#39;d\u0026amp;x=1`],
  ['shortened', '/hooks/T0k3n-ca'],
  ['as one segment', 'T0k3n-café-Zq'],
  ['as one parameter', "a/b c'd"],
  ['as a header', 'Bearer s3cr"et<9>'],
  ['as a bare token in JSON', String.raw`s3cr\"et<9>`],
  ['as a bare token in HTML', 's3cr&quot;et&lt;9&gt;'],
])('an echo %s is masked', async (_name, echo) => {
  expect(await excerptOf(`No &lt;route&gt; ${echo}, ñ!`)).toBe('No &lt;route&gt; [hidden], ñ!');
});

test.each([
  ['Token token=abc123XYZ', 'abc123XYZ'],
  ['a=1; sid=abc123XYZ; theme=dark', 'abc123XYZ'],
  ['Token token="abc123XYZ", realm="api"', 'abc123XYZ'],
  ['user:abc123XYZ', 'abc123XYZ'],
  ['a=1&key=YWJj/MTIz+A==&b=2', 'YWJj/MTIz+A=='],
])('a part of the header value %s is masked, and its short words are not', (value, part) => {
  const masked = mask(`Bad token (${part}) for user 1`, secretsOf('/', [value]), false);
  expect(masked).toBe('Bad token ([hidden]) for user 1');
});

test('an echo in UTF-16 is masked', async () => {
  expect(await excerptOf(Buffer.from(`No ${PATH}`, 'utf16le'))).toBe('No [hidden]');
});

test('an echo across the end of the excerpt is masked', async () => {
  expect(await excerptOf('.'.repeat(2036) + PATH)).toBe(`${'.'.repeat(2036)}[hidden]`);
});

test('an echo that breaks off with the answer is masked', async () => {
  const { post, addRawServer } = await startSender();
  const origin = await addRawServer((socket) => {
    socket.end('HTTP/1.1 404 No\r\nContent-Length: 99\r\n\r\nNo /T0k3');
  });
  expect(await post(`${origin}/T0k3n-Zq`)).toMatchObject({ response: 'No [hidden]' });
});

test.each(['/', '/hooks/ok?wait=true'])('ordinary text is left alone at %s', async (path) => {
  const text = '<p>See a/b for hooks</p> {"ok":true}';
  expect(await excerptOf(text, path)).toBe(text);
});

test('no token survives any mix of escapes', () => {
  const hex = (character: string) => character.charCodeAt(0).toString(16);
  const spellings = fc.constantFrom(
    (character: string) => character,
    (character: string) => `%${hex(character)}`,
    (character: string) => `%25${hex(character)}`,
    (character: string) => `&#x${hex(character)};`,
    (character: string) => `\\u00${hex(character)}`,
  );
  const characters = fc.tuple(fc.constantFrom(...'abXY019-_=+'), spellings);
  const property = fc.property(fc.array(characters, { minLength: 8 }), (token) => {
    const path = `/in/${token.map(([character]) => character).join('')}`;
    const echo = token.map(([character, spell]) => spell(character)).join('');
    expect(mask(`(${echo})`, secretsOf(path, []), false)).toBe('([hidden])');
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
