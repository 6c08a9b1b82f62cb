import { expect, test } from 'vitest';
import { isPublicAddress } from '@/lib/destinations/http/address-policy';

test.each([
  '93.184.215.14',
  '172.32.0.1',
  '100.128.0.1',
  '2606:4700::1',
  '::ffff:93.184.215.14',
  '64:ff9b::5db8:d70e',
])('%s is public', (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

const special = {
  unspecified: ['0.0.0.0', '0.1.2.3', '::'],
  loopback: ['127.0.0.1', '127.255.0.1', '::1'],
  private: ['10.0.0.1', '172.16.0.1', '172.31.255.255', '192.168.1.1', 'fd00::1', 'fec0::1'],
  'carrier-grade NAT': ['100.64.0.1', '100.100.100.200'],
  'link-local': ['169.254.169.254', 'fe80::1', 'fe80::1%eth0'],
  'a cloud platform': ['168.63.129.16', '192.0.0.192', 'fd00:ec2::254'],
  'documentation and benchmarks': ['192.0.2.1', '203.0.113.1', '198.18.0.1', '2001:db8::1'],
  'multicast and reserved': ['224.0.0.1', '240.0.0.1', '255.255.255.255', 'ff02::1'],
  'unassigned IPv6': ['4000::1', '3ffe::1', '3fff::1', '100::1'],
  'special IPv4 inside IPv6': ['::ffff:10.0.0.1', '64:ff9b::7f00:1', '::ffff:168.63.129.16'],
  tunnels: ['::7f00:1', '::93.184.215.14', '2002:7f00:1::', '2001::1', '64:ff9b:1::1'],
  'no address': ['', 'example.com', '2130706433', '093.184.215.14'],
};

test.each(Object.entries(special))('%s is refused', (_name, addresses) => {
  expect(addresses.filter(isPublicAddress)).toEqual([]);
});
