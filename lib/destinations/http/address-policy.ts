import ipaddr from 'ipaddr.js';

/** Azure's platform address: it looks public, but reaches the host's own agent. */
const AZURE_PLATFORM = ipaddr.IPv4.parseCIDR('168.63.129.16/32');
const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
const RETIRED_6BONE = ipaddr.IPv6.parseCIDR('3ffe::/16');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

function isPublicIPv4(address: ipaddr.IPv4): boolean {
  return address.range() === 'unicast' && !address.match(AZURE_PLATFORM);
}

function isPublicIPv6(address: ipaddr.IPv6): boolean {
  // Refusing NAT64 outright would cut an IPv6-only cluster off from every IPv4 receiver.
  if (address.isIPv4MappedAddress() || address.match(NAT64)) {
    return isPublicIPv4(new ipaddr.IPv4(address.toByteArray().slice(-4)));
  }
  return (
    address.range() === 'unicast' && address.match(GLOBAL_UNICAST) && !address.match(RETIRED_6BONE)
  );
}

/** Whether a webhook may go to this address, spelled as a resolver spells it. */
export function isPublicAddress(text: string): boolean {
  if (ipaddr.IPv4.isValidFourPartDecimal(text)) return isPublicIPv4(ipaddr.IPv4.parse(text));
  // ipaddr.js reads the obsolete form ::1.2.3.4 as the mapped address ::ffff:1.2.3.4.
  if (/^::\d+\./.test(text) || !ipaddr.IPv6.isValid(text)) return false;
  return isPublicIPv6(ipaddr.IPv6.parse(text));
}
