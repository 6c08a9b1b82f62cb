'use client';

import { ChevronRight } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import type { TypeManual } from '@/app/_server/type-manual';
import { Button } from '@/components/ui/button';
import { ReadDetails, TypeDetails } from './type-details';
import { groupTypes, isWorthSearching, searchTypes, type ListedType } from './type-groups';
import { TypeName, TypeSearch } from './type-parts';

/** So many are listed until all are asked for, which keeps what follows the list within reach. */
const FIRST_TYPES = 30;

interface TypeListProps {
  product: string;
  types: ListedType[];
  /** By the type's name. Any other is read when its type is opened. */
  manuals: Map<string, TypeManual>;
}

interface TypeRowProps {
  product: string;
  type: ListedType;
  manual: TypeManual | undefined;
}

function TypeRow({ product, type, manual }: TypeRowProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const place = { product, type: type.name, path: [] };

  return (
    <details className="group" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="flex list-none items-center gap-3 px-4 py-3 -outline-offset-2 hover:bg-canvas sm:px-5">
        <span className="block min-w-0 grow wrap-anywhere">
          <TypeName name={type.name} deprecated={type.deprecated} />
          <span className="block text-muted">{type.description}</span>
        </span>
        <ChevronRight className="text-muted transition-transform group-open:rotate-90" />
      </summary>
      <div className="px-4 pb-4 sm:px-5">
        {manual ? (
          <TypeDetails place={place} manual={manual} />
        ) : (
          isOpen && <ReadDetails place={place} />
        )}
      </div>
    </details>
  );
}

export function TypeList({ product, types, manuals }: TypeListProps): ReactNode {
  const t = useTranslations('catalog');
  const [query, setQuery] = useState('');
  const [showsAll, setShowsAll] = useState(false);
  const found = groupTypes(searchTypes(types, query)).flatMap((group) => group.types);
  const shown = showsAll ? found : found.slice(0, FIRST_TYPES);
  const isLong = isWorthSearching(types);
  const hasHeadings = isLong && groupTypes(types).some(({ name }) => name !== null);

  return (
    <div className="divide-y">
      {isLong && (
        <div className="px-4 py-3 sm:px-5">
          <TypeSearch query={query} found={found.length} onChange={setQuery} />
        </div>
      )}
      {groupTypes(shown).map((group) => (
        <div key={group.name ?? ''} className="divide-y">
          {hasHeadings && (
            <h3 className="bg-canvas px-4 py-1.5 text-xs font-semibold wrap-anywhere text-muted sm:px-5">
              {group.name ?? t('otherGroup')}
            </h3>
          )}
          {group.types.map((type) => (
            <TypeRow
              key={type.name}
              product={product}
              type={type}
              manual={manuals.get(type.name)}
            />
          ))}
        </div>
      ))}
      {shown.length < found.length && (
        <div className="px-4 py-3 sm:px-5">
          <Button size="sm" onClick={() => setShowsAll(true)}>
            {t('showAll', { count: found.length })}
          </Button>
        </div>
      )}
    </div>
  );
}
