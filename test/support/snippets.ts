// Runs the code that customers copy, as they would.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll } from 'vitest';
import { GO_BUILD } from './go';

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

const phpDriver = `
$check = fn ($case) => verify(base64_decode($case['body']), $case['headers'], $case['secret']);
echo json_encode(array_map($check, json_decode(file_get_contents('php://stdin'), true)));
`;

const rubyDriver = `
require "json"
verdicts = JSON.parse($stdin.read).map do |one|
  headers = Hash.new { |_, name| one["headers"][name.downcase]&.b }
  verify(one["body"].unpack1("m"), headers, one["secret"])
end
puts JSON.generate(verdicts)
`;

const goDriver = `package main

import ("encoding/json"; "os"; "strings")

func main() {
  var cases []struct { Body []byte; Headers map[string]string; Secret string }
  if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil { panic(err) }
  verdicts := []bool{}
  for _, one := range cases {
    getHeader := func(name string) string { return one.Headers[strings.ToLower(name)] }
    verdicts = append(verdicts, Verify(one.Body, getHeader, one.Secret))
  }
  json.NewEncoder(os.Stdout).Encode(verdicts)
}
`;

const goPrograms = new Map<string, string>();

function buildGo(snippet: string) {
  if (!goPrograms.has(snippet)) {
    const cwd = mkdtempSync(join(tmpdir(), 'snippet-'));
    writeFileSync(join(cwd, 'verify.go'), snippet.replace('package webhooks', 'package main'));
    writeFileSync(join(cwd, 'main.go'), goDriver);
    execFileSync('go', [...GO_BUILD, '-o', 'verify', 'main.go', 'verify.go'], { cwd });
    goPrograms.set(snippet, join(cwd, 'verify'));
  }
  return goPrograms.get(snippet);
}

/** On a new machine Go first compiles its own library, which must not count against a test's time. */
export function prepareSnippets() {
  beforeAll(() => void buildGo(readFileSync('sdk/snippets/verify.go', 'utf8')), 300_000);
}

/** What `runSnippets` answers if all languages agree. */
export function fromEachSnippet(verdicts: boolean[]) {
  return { node: verdicts, python: verdicts, go: verdicts, php: verdicts, ruby: verdicts };
}

function run(program, args, cases) {
  const encoded = cases.map((one) => ({ ...one, body: one.body.toString('base64') }));
  return JSON.parse(execFileSync(program, args, { input: JSON.stringify(encoded) }).toString());
}

/** What each snippet says of each case, which is a request with a secret. */
export function runSnippets({ node, python, go, php, ruby }, cases) {
  return {
    node: run(process.execPath, ['--input-type=module', '-e', node + nodeDriver], cases),
    python: run('python3', ['-c', python + pythonDriver], cases),
    go: run(buildGo(go), [], cases),
    php: run('php', ['-n', '-r', php.replace('<?php', '') + phpDriver], cases),
    ruby: run('ruby', ['--disable-gems', '-Ku', '-e', ruby + rubyDriver], cases),
  };
}
