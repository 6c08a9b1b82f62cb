// A certificate authority of this process's own, made with the openssl command on first use.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Certificate {
  key: string;
  /** With its intermediate. */
  cert: string;
}

export interface TestCa {
  pem: string;
  /** For NODE_EXTRA_CA_CERTS. */
  path: string;
}

export type Flaw = 'expired' | 'wrong_name' | 'no_intermediate' | 'self_signed';

const NAMES = 'IP:127.0.0.1,DNS:localhost,DNS:*.receiver.test';

const settings = `
[ca]
default_ca = authority
[authority]
database = index.txt
serial = serial.txt
new_certs_dir = .
default_md = sha256
policy = policy
unique_subject = no
[policy]
commonName = supplied
[req]
distinguished_name = policy
[issuer]
basicConstraints = critical,CA:true
keyUsage = critical,keyCertSign
[server]
subjectAltName = ${NAMES}
[other_server]
subjectAltName = DNS:other.test
`;

let folder: string | undefined;
const issued = new Map<string, Certificate>();

function workFolder() {
  if (folder !== undefined) return folder;
  const made = mkdtempSync(join(tmpdir(), 'postbode-ca-'));
  process.once('exit', () => rmSync(made, { recursive: true, force: true }));
  writeFileSync(join(made, 'openssl.cnf'), settings);
  writeFileSync(join(made, 'index.txt'), '');
  writeFileSync(join(made, 'serial.txt'), '01\n');
  folder = made;
  return made;
}

function openssl(command: string) {
  execFileSync('openssl', command.split(' '), { cwd: workFolder(), stdio: 'pipe' });
}

function issue(name: string, issuer: string, section: string, until = '491231000000Z') {
  const known = issued.get(name);
  if (known !== undefined) return known;

  const signer = issuer === name ? '-selfsign' : `-cert ${issuer}.pem`;
  openssl(`ecparam -name prime256v1 -genkey -noout -out ${name}.key`);
  openssl(`req -config openssl.cnf -new -key ${name}.key -subj /CN=${name} -out ${name}.csr`);
  openssl(
    `ca -config openssl.cnf -batch -notext ${signer} -keyfile ${issuer}.key -extensions ${section} ` +
      `-startdate 200101000000Z -enddate ${until} -in ${name}.csr -out ${name}.pem`,
  );

  const read = (file: string) => readFileSync(join(workFolder(), file), 'utf8');
  const certificate = { key: read(`${name}.key`), cert: read(`${name}.pem`) };
  issued.set(name, certificate);
  return certificate;
}

export function testCa(): TestCa {
  return { pem: issue('root', 'root', 'issuer').cert, path: join(workFolder(), 'root.pem') };
}

/** For 127.0.0.1, localhost and any name under receiver.test, unless it has a flaw. */
export function serverCertificate(flaw?: Flaw): Certificate {
  if (flaw === 'self_signed') return issue(flaw, flaw, 'server');

  testCa();
  const intermediate = issue('intermediate', 'root', 'issuer');
  const section = flaw === 'wrong_name' ? 'other_server' : 'server';
  const until = flaw === 'expired' ? '210101000000Z' : undefined;
  const { key, cert } = issue(flaw ?? 'server', 'intermediate', section, until);
  return { key, cert: flaw === 'no_intermediate' ? cert : cert + intermediate.cert };
}

/** With its intermediate, unless it is one that signs itself, which `testCa()` does not vouch for. */
export function clientCertificate(name: 'alice' | 'bob' | 'stranger'): Certificate {
  if (name === 'stranger') return issue(name, name, 'server');

  testCa();
  const intermediate = issue('intermediate', 'root', 'issuer');
  const { key, cert } = issue(name, 'intermediate', 'server');
  return { key, cert: cert + intermediate.cert };
}
