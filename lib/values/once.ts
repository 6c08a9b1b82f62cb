/** Makes a value when it is first asked for, and gives that same value ever after. */
export function once<Value extends object>(create: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= create());
}
