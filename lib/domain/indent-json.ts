import { sliceChildren, sliceMembers } from './exact-json';

/** Lays JSON out over lines with its digits, escapes and order intact. JSON.parse must accept it. */
export function indentJson(text: string, margin = ''): string {
  const json = text.trim();
  if (!/^[[{]/.test(json)) return json;

  const inner = `${margin}  `;
  const lines = json.startsWith('{')
    ? sliceMembers(json).map((member) => `${member.nameJson}: ${indentJson(member.json, inner)}`)
    : sliceChildren(json).map((item) => indentJson(item.json, inner));
  const content = lines.length === 0 ? '' : `\n${inner}${lines.join(`,\n${inner}`)}\n${margin}`;
  return json.charAt(0) + content + json.slice(-1);
}
