// Runs the code that customers copy, as they would.
import { execFileSync } from 'node:child_process';

const nodeDriver = `
const { readFileSync } = await import('node:fs');
const check = ({ body, headers, secret }) => verify(Buffer.from(body, 'base64'), headers, secret);
console.log(JSON.stringify(JSON.parse(readFileSync(0, 'utf8')).map(check)));
`;

const pythonDriver = `
import base64, email.message, json, sys

def check(case):
    headers = email.message.Message()
    for name, value in case["headers"].items():
        headers[name] = value
    return verify(base64.b64decode(case["body"]), headers, case["secret"])

print(json.dumps([check(case) for case in json.load(sys.stdin.buffer)]))
`;

function run(program, args, cases) {
  const encoded = cases.map((one) => ({ ...one, body: one.body.toString('base64') }));
  return JSON.parse(execFileSync(program, args, { input: JSON.stringify(encoded) }).toString());
}

/** What each snippet says of each case, which is a request with a secret. */
export function runSnippets({ node, python }, cases) {
  return {
    node: run(process.execPath, ['--input-type=module', '-e', node + nodeDriver], cases),
    python: run('python3', ['-c', python + pythonDriver], cases),
  };
}
