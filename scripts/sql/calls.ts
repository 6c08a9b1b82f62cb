// Finds the calls that may send SQL, by their syntax alone. The recorder and the check share it, so
// that they give a call the same place.
import { relative } from 'node:path';
import ts from 'typescript';

export const CHECKED_FOLDERS = ['lib', 'server', 'cli', 'worker'];
export const SQL_METHOD = /\.(\$(query|execute)Raw(Unsafe)?|query|executeSql)\b/;

export interface Call {
  /** As `file:line:column`. */
  place: string;
  method: ts.PropertyAccessExpression;
  /** Undefined if the method is handed on without being called. */
  node: ts.CallExpression | ts.TaggedTemplateExpression | undefined;
}

function callOf(method: ts.PropertyAccessExpression): Call['node'] {
  const { parent } = method;
  if (ts.isCallExpression(parent) && parent.expression === method) return parent;
  return ts.isTaggedTemplateExpression(parent) ? parent : undefined;
}

export function findCalls(file: ts.SourceFile): Call[] {
  const calls: Call[] = [];
  function visit(node: ts.Node): void {
    if (ts.isPropertyAccessExpression(node) && SQL_METHOD.test(`.${node.name.text}`)) {
      const { line, character } = file.getLineAndCharacterOfPosition(node.name.getStart(file));
      const place = `${relative('.', file.fileName)}:${line + 1}:${character + 1}`;
      calls.push({ place, method: node, node: callOf(node) });
    }
    node.forEachChild(visit);
  }
  visit(file);
  return calls;
}
