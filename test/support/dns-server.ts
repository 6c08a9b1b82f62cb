import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import ipaddr from 'ipaddr.js';

/** Addresses, or a server failure, or silence. */
export type DnsRecord = string[] | 'fail' | 'stall';

export interface DnsServer {
  /** For the sender's `dnsServers`. */
  address: string;
  /** A name that is not here does not exist. */
  records: Map<string, DnsRecord>;
  /** Leaves every question for IPv6 addresses unanswered, as some real servers do. */
  ignoresIPv6: boolean;
  /** The names that were asked for. */
  questions: string[];
  close(): Promise<void>;
}

const HEADER_BYTES = 12;
const TYPE_A = 1;
const TYPE_AAAA = 28;
const ANSWER_FLAGS = 0x8180;
const SERVER_FAILURE = 2;
const NO_SUCH_NAME = 3;

function readQuestion(packet: Buffer) {
  const labels: string[] = [];
  let offset = HEADER_BYTES;
  for (let length = packet.readUInt8(offset); length > 0; length = packet.readUInt8(offset)) {
    labels.push(packet.toString('ascii', offset + 1, offset + 1 + length));
    offset += 1 + length;
  }
  return {
    name: labels.join('.').toLowerCase(),
    type: packet.readUInt16BE(offset + 1),
    bytes: packet.subarray(HEADER_BYTES, offset + 5),
  };
}

function words(...values: number[]) {
  return Buffer.from(values.flatMap((value) => [value >> 8, value & 0xff]));
}

function addressRecords(addresses: string[], type: number) {
  const pointerToQuestion = 0xc000 | HEADER_BYTES;
  const internetClass = 1;
  const noTimeToLive = [0, 0];
  return addresses
    .map((address) => Buffer.from(ipaddr.parse(address).toByteArray()))
    .filter((bytes) => type === (bytes.length === 4 ? TYPE_A : TYPE_AAAA))
    .map((bytes) => {
      const head = words(pointerToQuestion, type, internetClass, ...noTimeToLive, bytes.length);
      return Buffer.concat([head, bytes]);
    });
}

/** A name server on loopback that answers from `records`, and asks no other. */
export async function startDnsServer(): Promise<DnsServer> {
  const socket = createSocket('udp4');
  await once(socket.bind(0, '127.0.0.1'), 'listening');

  const server: DnsServer = {
    address: `127.0.0.1:${socket.address().port}`,
    records: new Map(),
    ignoresIPv6: false,
    questions: [],
    close: () => new Promise((resolve) => socket.close(resolve)),
  };

  socket.on('message', (packet, from) => {
    const question = readQuestion(packet);
    server.questions.push(question.name);
    const record = server.records.get(question.name);
    if (record === 'stall' || (server.ignoresIPv6 && question.type === TYPE_AAAA)) return;

    const answers = Array.isArray(record) ? addressRecords(record, question.type) : [];
    let flags = ANSWER_FLAGS;
    if (record === undefined) flags |= NO_SUCH_NAME;
    if (record === 'fail') flags |= SERVER_FAILURE;
    const header = words(packet.readUInt16BE(0), flags, 1, answers.length, 0, 0);
    socket.send(Buffer.concat([header, question.bytes, ...answers]), from.port, from.address);
  });

  return server;
}
