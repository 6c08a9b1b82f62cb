import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { Choices, ListQuery } from './load-list';

/** One menu sets both `product` and `organization`. Neither id can hold a slash. */
export function organizationValue({ product = '', organization = '' }: ListQuery): string {
  return `${product}/${organization}`;
}

export function OrganizationOptions(props: { choices: Choices; query: ListQuery }): ReactNode {
  const t = useTranslations('history.list');
  const { choices, query } = props;
  const isListed = choices.organizations.some(
    ({ productId, externalId }) => productId === query.product && externalId === query.organization,
  );

  return (
    <>
      <option value="/">{t('all')}</option>
      {query.organization && !isListed && (
        <option value={organizationValue(query)}>{query.organization}</option>
      )}
      {choices.products.map(({ id: product, name }) => (
        <optgroup key={product} label={name}>
          <option value={organizationValue({ product })}>{t('allOf', { product: name })}</option>
          {choices.organizations
            .filter(({ productId }) => productId === product)
            .map(({ externalId: organization, name }) => (
              <option key={organization} value={organizationValue({ product, organization })}>
                {name}
              </option>
            ))}
        </optgroup>
      ))}
    </>
  );
}
