import { describe, expect, test } from 'vitest';
import { newEventId, newUuid, timeOfEventId, timeOfUuid } from '@/lib/values/ids';
import { searchTermsOf } from '@/lib/history/search/search-terms';

const now = new Date('2027-03-04T05:06:07.089Z');
const eventId = newEventId(now);
const uuid = newUuid(now);

describe('pasted text', () => {
  test.each([
    ['  req_1\n', 'req_1'],
    ['"req_1"', 'req_1'],
    [" 'req_1', ", 'req_1'],
    ['“req_1”.', 'req_1'],
    ['„req_1“', 'req_1'],
    ['« req_1 »', 'req_1'],
    ['「req_1」', 'req_1'],
    ['`req_1`', 'req_1'],
    ['\\"req_1\\"', 'req_1'],
    ['\u00a0\u200breq_\u00ad1\ufeff', 'req_1'],
    ['"request_id": "req_1",', 'req_1'],
    ['request_id=req_1', 'req_1'],
    ['"Acme B.V."', 'Acme B.V.'],
    ['Support <owner@example.com>', 'owner@example.com'],
    ['mailto:owner@example.com', 'owner@example.com'],
    [`We never got ${eventId}, why?`, eventId],
    [`https://hooks.example.com/events/${eventId}`, eventId],
    [`<https://hooks.example.com/deliveries/${uuid}>`, uuid],
    [`https://hooks.example.com/orgs/korzen/acme/setup#${uuid}`, uuid],
    ['https://hooks.example.com/orgs/korzen/acme/setup', 'acme'],
    ['Ticket #4411: req_77', 'req_77'],
    ['Ticket #4411: Acme', 'Acme'],
  ])('%j yields %j', (input, term) => {
    expect(searchTermsOf(input)).toContain(term);
  });

  test('is tried as written first', () => {
    expect(searchTermsOf(' (a:b). ')[0]).toBe('(a:b).');
  });

  test.each(['', '  ', 'a\0b', '\ud800'])('%j yields nothing to look for', (input) => {
    expect(searchTermsOf(input)).toEqual([]);
  });
});

test('an id tells its time', () => {
  expect(timeOfEventId(eventId)).toEqual(now);
  expect(timeOfUuid(uuid)).toEqual(now);
  expect(timeOfUuid(crypto.randomUUID())).toBeNull();
});
