const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const TOKEN = new RegExp(String.raw`${STRING}|\{\s*\}|\[\s*\]|[{}[\],:]|\s+`, 'g');

/** Lays JSON out over lines. It only changes white space, so digits and order stay. */
export function indentJson(json: string): string {
  let level = 0;
  const newLine = (step: number): string => {
    level += step;
    return `\n${'  '.repeat(level)}`;
  };

  return json.replace(TOKEN, (token) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    if (token === ',') return token + newLine(0);
    if (token === ':') return ': ';
    return token.startsWith('"') ? token : token.replace(/\s+/, '');
  });
}

export interface JsonLine {
  text: string;
  /** On a line that opens an object or a list: the index of the line that closes it. */
  closedAt?: number;
}

/** Takes the result of `indentJson`, in which a bracket that opens is the last on its line. */
export function outlineJson(indented: string): JsonLine[] {
  const open: JsonLine[] = [];
  return indented.split('\n').map((text, index) => {
    const line: JsonLine = { text };
    const closed = /^ *[}\]]/.test(text) ? open.pop() : undefined;
    if (closed !== undefined) closed.closedAt = index;
    if (text.endsWith('{') || text.endsWith('[')) open.push(line);
    return line;
  });
}

export interface JsonPiece {
  kind: 'name' | 'string' | 'literal' | 'punctuation';
  text: string;
}

const PIECE = new RegExp(String.raw`(${STRING})|([\w.+-]+)|[^"\w.+-]+`, 'g');

/** Cuts a line into pieces to be coloured. Together they are the line again. */
export function splitJsonLine(line: string): JsonPiece[] {
  return [...line.matchAll(PIECE)].map(({ 0: text, 1: string, 2: literal, index }) => {
    if (string === undefined) return { kind: literal ? 'literal' : 'punctuation', text };
    return { kind: line[index + text.length] === ':' ? 'name' : 'string', text };
  });
}
