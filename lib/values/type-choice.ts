// An endpoint chooses types by name, or by a pattern such as `invoice.*`, which takes every type
// that starts with `invoice.`, at any depth and future ones too.

/** What a type must start with to match the choice, or null if that is a plain name. */
export function prefixOf(choice: string): string | null {
  return /[.:/]\*$/.test(choice) ? choice.slice(0, -1) : null;
}

export function matchesType(choice: string, type: string): boolean {
  const prefix = choice.endsWith('*') ? prefixOf(choice) : null;
  return prefix === null ? choice === type : type.startsWith(prefix);
}

/** An endpoint without choices takes all. */
export function takesType(choices: readonly string[], type: string): boolean {
  return choices.length === 0 || choices.some((choice) => matchesType(choice, type));
}

/** One order for storing and comparing: patterns first, and then names as the product has them. */
export function orderChoices(choices: Iterable<string>, types: readonly string[]): string[] {
  const [chosen, known] = [new Set(choices), new Set(types)];
  const others = [...chosen].filter((choice) => !known.has(choice));
  return [...others.sort(), ...types.filter((type) => chosen.has(type))];
}
