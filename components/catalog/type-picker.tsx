import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { Checkbox } from '@/components/ui/choice';
import { matchesType, orderChoices, prefixOf } from '@/lib/values/type-choice';
import {
  groupOf,
  groupTypes,
  isWorthSearching,
  searchTypes,
  type ListedType,
  type TypeGroup,
} from './type-groups';
import { TypeName, TypeSearch } from './type-parts';

interface TypePickerProps {
  types: readonly ListedType[];
  /** Names and patterns. */
  chosen: string[];
  isInvalid: boolean;
  onChange: (chosen: string[]) => void;
}

/** The pattern that takes just this group's types, if their names have one. */
function patternOf({ name, types: own }: TypeGroup, all: readonly ListedType[]): string | null {
  const names = own.map((type) => type.name);
  const steps = names[0]?.split('.').slice(0, -1) ?? [];
  const patterns = steps.map((_, index) => `${steps.slice(0, index + 1).join('.')}.*`);
  const isExact = (pattern: string): boolean =>
    names.every((each) => matchesType(pattern, each)) &&
    all.every((type) => !matchesType(pattern, type.name) || groupOf(type) === name);
  return patterns.find(isExact) ?? null;
}

export function TypePicker({ types, chosen, isInvalid, onChange }: TypePickerProps): ReactNode {
  const t = useTranslations('catalog');
  const [query, setQuery] = useState('');
  const [atFirst] = useState(chosen);
  const names = types.map(({ name }) => name);
  const found = new Set(searchTypes(types, query));
  const groups = groupTypes(types).map((group) => ({ ...group, pattern: patternOf(group, types) }));
  const hasHeadings = groups.some(({ name }) => name !== null);
  // What was chosen through the API, or has since been archived, and has no box of its own below.
  const extras = atFirst.filter(
    (choice) => !names.includes(choice) && !groups.some(({ pattern }) => pattern === choice),
  );
  const isTaken = (name: string): boolean => chosen.some((choice) => matchesType(choice, name));

  function set(choices: string[]): void {
    onChange(orderChoices(choices, names));
  }

  function add(choices: string[]): void {
    const isReplaced = (old: string): boolean => choices.some((each) => matchesType(each, old));
    set([...chosen.filter((old) => !isReplaced(old)), ...choices]);
  }

  /** A pattern that took one of these gives way to the names of the others that it took. */
  function remove(unwanted: string[]): void {
    const spelledOut = chosen.flatMap((choice) =>
      unwanted.some((name) => matchesType(choice, name))
        ? names.filter((name) => matchesType(choice, name))
        : [choice],
    );
    set(spelledOut.filter((choice) => !unwanted.includes(choice)));
  }

  function renderGroup(group: (typeof groups)[number]): ReactNode {
    const shown = group.types.filter((type) => found.has(type));
    if (shown.length === 0) return null;
    const shownNames = shown.map(({ name }) => name);
    // During a search, a heading stands for the types under it and no others.
    const pattern = shown.length === group.types.length ? group.pattern : null;

    return (
      <div key={group.name ?? ''} className="flex flex-col gap-2.5">
        {hasHeadings && (
          <Checkbox
            label={group.name ?? t('otherGroup')}
            description={pattern !== null && t('pattern', { pattern })}
            checked={pattern === null ? shownNames.every(isTaken) : isTaken(pattern)}
            onChange={({ target }) =>
              target.checked ? add(pattern === null ? shownNames : [pattern]) : remove(shownNames)
            }
          />
        )}
        {shown.map(({ name, description, deprecated }) => (
          <Checkbox
            key={name}
            className={hasHeadings ? 'ml-6.5' : undefined}
            label={<TypeName name={name} deprecated={deprecated} />}
            description={description}
            aria-invalid={isInvalid}
            checked={isTaken(name)}
            onChange={({ target }) => (target.checked ? add([name]) : remove([name]))}
          />
        ))}
      </div>
    );
  }

  return (
    <>
      {isWorthSearching(types) && (
        <TypeSearch query={query} found={found.size} onChange={setQuery} />
      )}
      <div className="flex max-h-96 flex-col gap-4 overflow-y-auto rounded-lg border p-3 empty:hidden">
        {extras.map((choice) => (
          <Checkbox
            key={choice}
            label={<TypeName name={choice} deprecated={false} />}
            description={prefixOf(choice) === null ? t('gone') : t('pattern', { pattern: choice })}
            checked={chosen.includes(choice)}
            onChange={({ target }) =>
              target.checked ? add([choice]) : set(chosen.filter((each) => each !== choice))
            }
          />
        ))}
        {groups.map(renderGroup)}
      </div>
      {isWorthSearching(types) && (
        <p className="text-[0.8125rem] text-muted">
          {t('chosen', { count: names.filter(isTaken).length, total: names.length })}
        </p>
      )}
    </>
  );
}
