import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chatBody, formatToAskAbout, suggestFormat } from '@/lib/destinations/chat';
import { destinationOf } from '@/lib/destinations/destination';
import type { Message } from '@/lib/destinations/message';
import { productById } from '@/lib/catalog/product';
import { loadProducts } from '@/lib/catalog/load-products';
import { chatLimits, readChatPost } from '../support/chat-rules';

const product = productById(loadProducts('products'), 'korzen');
const link = 'https://hooks.example.com/deliveries/1';
const at = new Date('2027-01-01T12:00:00Z');

const record = (data: string) => ({ id: 'evt_1', type: 'bot', at, data });
const event = (data: string): Message => ({ kind: 'event', event: record(data), livemode: true });
const batch = (count: number, data: string, dropped = 0): Message => ({
  kind: 'batch',
  id: '1',
  events: Array(count).fill(record(data)),
  dropped,
});

describe.each(['slack', 'discord', 'teams'] as const)('%s', (format) => {
  const post = (message: Message) => readChatPost[format](chatBody(format, product, message, link));

  test('an event shows its members with their digits and order', () => {
    const { text, links } = post(event('{"b":1.10,"2":9007199254740993,"s":"\\u00f1 a\\nb"}'));
    expect(text).toContain('Korzen: bot');
    expect(text).toContain('b: 1.10\n2: 9007199254740993\ns: ñ a\\nb\n');
    expect(links).toEqual([link]);
  });

  test('a batch shows its first events, and counts the rest and the dropped', () => {
    const { text } = post(batch(97, '{"bot_score":97,"request_id":"req_1"}', 1200));
    expect(text).toContain('Korzen: 97 decisions');
    expect(text).toContain('12:00:00 bot, request_id: req_1, bot_score: 97\nand 87 more');
    expect(text).toContain('1,200 decisions dropped');
  });

  test('a summary shows its window and counts', () => {
    const to = new Date('2027-01-01T12:15:00Z');
    const counts = new Map(Object.entries({ bot: 0, bot_high: 1 }));
    const { text } = post({ kind: 'summary', id: '1', from: at, to, counts });
    expect(text).toContain('1 decision from 12:00 to 12:15 UTC');
    expect(text).toContain('bot_high: 1\nbot: 0');
  });

  test('a summary of a large catalog shows only the types that occurred', () => {
    const counts = new Map(Array.from({ length: 300 }, (_, index) => [`type${index}`, 0]));
    counts.set('type77', 2);
    const { text } = post({ kind: 'summary', id: '1', from: at, to: at, counts });
    expect(text).toContain('type77: 2');
    expect(text).not.toMatch(/type\d+: 0|and \d+ more/);
  });

  test('a test, and an event of the test environment, say so', () => {
    expect(post({ kind: 'test', id: '1', at }).text).toContain('Korzen: test message');
    const message: Message = { kind: 'event', event: record('{}'), livemode: false };
    expect(post(message).text).toContain('bot (test environment)');
  });

  test('an example says so', () => {
    expect(post({ ...batch(1, '{}'), isExample: true }).text).toContain('example of 1 decision');
  });

  test.each([
    '<!channel> <@U123> @everyone <@&42> <at>All</at>',
    '<https://other.example|Open> [Open](https://other.example)',
    '``` https://other.example `````',
    '{{DATE(2027-01-01T00:00:00Z)}} &lt; *bold*',
  ])('%s stays text', (text) => {
    const data = JSON.stringify({ [text]: text });
    for (const posted of [post(event(data)), post(batch(2, data))]) {
      expect(posted).toMatchObject({ pings: [], links: [link] });
      expect(posted.text.replaceAll('\u200b', '')).toContain(`${text}: ${text}`);
    }
  });

  test('any data fits, with every event shown or counted', () => {
    const units = fc.constantFrom('&', '<', '`', '\0', '😊', '語', '"', '{', '\ud800', 'a');
    const text = fc.tuple(units, fc.nat(2000)).map(([unit, count]) => unit.repeat(count));
    const data = fc.dictionary(fc.string(), text, { maxKeys: 30, size: 'max' });
    const property = fc.property(data, fc.integer({ min: 1, max: 100 }), (members, count) => {
      expect(post(event(JSON.stringify(members))).text.isWellFormed()).toBe(true);

      const posted = post(batch(count, JSON.stringify(members))).text;
      const shown = posted.match(/^12:00:00 bot/gm)?.length ?? 0;
      expect(shown).toBeGreaterThan(0);
      expect(shown + Number(/^and (\d+) more$/m.exec(posted)?.[1] ?? 0)).toBe(count);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test('our pace is under the service’s', () => {
    const { posts, windowMs } = chatLimits[format];
    expect(destinationOf(format).ratePerMinute).toBeLessThan((posts * 60_000) / windowMs);
  });
});

test.each([
  [' \u200bHTTPS://hooks.slack.com/services/T0/B0/x ', 'slack'],
  ['https://hooks.slack.com/triggers/T0/1/x', 'json'],
  ['https://hooks.slack.com.example.com/services/x', 'json'],
  ['https://discord.com/api/webhooks/1/x?thread_id=2', 'discord'],
  ['https://discordapp.com/api/v10/webhooks/1/x', 'discord'],
  ['https://a.environment.api.powerplatform.com/workflows/1/triggers/manual/paths/x', 'teams'],
  ['https://example.com/hooks.slack.com/services/', 'json'],
  ['https:/', 'json'],
])('%s suggests %s', (url, format) => {
  expect(suggestFormat(url)).toBe(format);
  expect(formatToAskAbout(url)).toBeNull();
});

test('a Logic Apps URL gets JSON, and its owner is asked about Teams', () => {
  const url = 'https://prod-1.westeurope.logic.azure.com:443/workflows/1/triggers/manual/paths/x';
  expect(suggestFormat(url)).toBe('json');
  expect(formatToAskAbout(url)).toBe('teams');
});

test.each([
  ['discord', '/x', '/x?wait=true'],
  ['discord', '/x?wait=false&thread_id=%32', '/x?thread_id=%32&wait=true'],
  ['slack', '/x?wait=false', '/x?wait=false'],
] as const)('%s at %s is posted to %s', (format, saved, posted) => {
  expect(destinationOf(format).postUrl(`https://example.com${saved}`)).toBe(
    `https://example.com${posted}`,
  );
});
