const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;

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
