import type { LookupAddress } from 'node:dns';
import { lookup as systemLookup, Resolver } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { isPublicAddress } from './address-policy';
import { ConnectionError, errorCodes, isOwnFault } from './failures';

type Resolve = (hostname: string) => Promise<LookupAddress[]>;

export interface Lookups {
  /** Fails unless every address of the name is public. */
  guarded: LookupFunction;
  /** For the origins that the operator allows. */
  unguarded: LookupFunction;
  cancel(): void;
}

/** Some name servers never answer for one family. Its addresses are then not used. */
const OTHER_FAMILY_WAIT_MS = 1000;

/** Asks DNS directly: the system's look-up has a few threads, which stalled names would fill. */
async function resolveByDns(resolver: Resolver, hostname: string): Promise<LookupAddress[]> {
  const queries = [resolver.resolve4(hostname), resolver.resolve6(hostname)];
  await Promise.any(queries);

  const patience = sleep(OTHER_FAMILY_WAIT_MS, [], { ref: false });
  const answers = await Promise.all(
    queries.map((query) => Promise.race([query.catch(() => []), patience])),
  );
  return answers.flat().map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
}

/** Connections that open together share one look-up. No answer is kept beyond that. */
function sharedWhileRunning(resolve: Resolve): Resolve {
  const running = new Map<string, Promise<LookupAddress[]>>();
  return (hostname) => {
    const answer =
      running.get(hostname) ?? resolve(hostname).finally(() => running.delete(hostname));
    running.set(hostname, answer);
    return answer;
  };
}

function lookupError(error: Error): Error {
  if (isOwnFault(error)) return error;
  const isUnknown = errorCodes(error).every((code) => code === 'ENOTFOUND' || code === 'ENODATA');
  return new ConnectionError(isUnknown ? 'name_not_found' : 'name_lookup_failed');
}

/** The socket connects to the very addresses that were checked, so DNS cannot change in between. */
function toLookup(resolve: Resolve, accepts: (address: string) => boolean): LookupFunction {
  return (hostname, _options, callback) => {
    resolve(hostname).then(
      (addresses) => {
        if (addresses.length === 0) callback(new ConnectionError('name_not_found'), []);
        else if (addresses.every(({ address }) => accepts(address))) callback(null, addresses);
        else callback(new ConnectionError('address_refused'), []);
      },
      (error: Error) => callback(lookupError(error), []),
    );
  };
}

export function createLookups(dnsServers?: readonly string[]): Lookups {
  const resolver = new Resolver({ timeout: 1000, tries: 2 });
  if (dnsServers !== undefined) resolver.setServers(dnsServers);

  const byDns = sharedWhileRunning((hostname) => resolveByDns(resolver, hostname));
  // The operator's own names may need the hosts file or a search domain.
  const bySystem = sharedWhileRunning((hostname) => systemLookup(hostname, { all: true }));
  const byChoice: Resolve = (hostname) =>
    dnsServers === undefined || hostname === 'localhost' ? bySystem(hostname) : byDns(hostname);

  return {
    guarded: toLookup(byDns, isPublicAddress),
    unguarded: toLookup(byChoice, () => true),
    cancel: () => resolver.cancel(),
  };
}
