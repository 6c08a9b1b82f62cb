// The templates of a product's headers and signatures, such as "v0:{timestamp}:{body}".

export type Placeholder = 'id' | 'type' | 'timestamp' | 'body' | 'signature';

export type TemplatePart = { text: string } | { name: Placeholder };

const PLACEHOLDER = /\{([^{}]*)\}/;

/** Of a template that `findTemplateFault` has accepted. */
export function parseTemplate(template: string): TemplatePart[] {
  return template.split(PLACEHOLDER).flatMap((piece, index): TemplatePart[] => {
    if (index % 2 === 1) return [{ name: piece as Placeholder }];
    return piece === '' ? [] : [{ text: piece }];
  });
}

export function findTemplateFault(template: string, known: readonly Placeholder[]): string | null {
  const choices = known.map((name) => `{${name}}`).join(', ');
  for (const part of parseTemplate(template)) {
    if ('name' in part && !known.includes(part.name)) {
      return `has {${part.name}}, and can only have ${choices}`;
    }
    if ('text' in part && /[{}]/.test(part.text)) {
      return `has a brace that is not part of ${choices}`;
    }
  }
  return null;
}

export function fillTemplate(
  parts: readonly TemplatePart[],
  values: Partial<Record<Placeholder, string>>,
): string {
  let filled = '';
  for (const part of parts) filled += 'text' in part ? part.text : values[part.name];
  return filled;
}
