import { clsx } from 'clsx';
import Link from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** For a row's buttons: at the far end, under a header that only screen readers get. */
  actions?: boolean;
  align?: 'right';
  /** For the header and its cells. Widths want the prefix `md:`. */
  className?: string;
}

interface TableProps<Row> {
  label: string;
  columns: readonly (Column<Row> | false)[];
  rows: readonly Row[];
  rowKey: (row: Row) => string;
}

function cellClass<Row>(column: Column<Row>, index: number): string {
  return clsx(
    'md:px-3 md:py-3 md:first:pl-5 md:last:pr-5',
    column.align === 'right' && 'tabular-nums md:text-right',
    column.actions && 'max-md:col-start-2 max-md:row-start-1 md:w-px md:py-1! md:text-right',
    index > 0 &&
      !column.actions && [
        'max-md:col-span-2 max-md:grid max-md:grid-cols-[6.5rem_minmax(0,1fr)] max-md:gap-3',
        'max-md:before:text-muted max-md:before:content-[attr(data-label)] max-md:has-[>:empty]:hidden',
      ],
    column.className,
  );
}

/** Goes straight into a Card. On a phone each row is a stack, headed by its first cell. */
export function Table<Row>({ label, columns, rows, rowKey }: TableProps<Row>): ReactNode {
  const shown = columns.filter((column) => column !== false);
  return (
    <div className="relative overflow-x-auto">
      <table aria-label={label} className="w-full text-left max-md:block">
        <thead className="border-b text-xs text-muted max-md:hidden">
          <tr>
            {shown.map((column) => (
              <th
                key={column.header}
                scope="col"
                className={clsx(
                  'px-3 py-2.5 font-medium whitespace-nowrap first:pl-5 last:pr-5',
                  column.align === 'right' && 'text-right',
                  column.className,
                )}
              >
                <span className={clsx(column.actions && 'sr-only')}>{column.header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y max-md:block">
          {rows.map((row) => (
            <tr
              key={rowKey(row)}
              className={clsx(
                'relative has-data-row-link:hover:bg-subtle/60',
                'grid-cols-[minmax(0,1fr)_auto] items-center gap-y-1.5 max-md:grid max-md:px-4 max-md:py-3',
              )}
            >
              {shown.map((column, index) => (
                <td
                  key={column.header}
                  data-label={column.header}
                  className={cellClass(column, index)}
                >
                  <div className={clsx('max-md:wrap-anywhere', column.actions && 'relative')}>
                    {column.cell(row)}
                  </div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Makes its whole row a link. Other links in the row need the class `relative`. */
export function RowLink({ className, ...props }: ComponentProps<typeof Link>): ReactNode {
  return (
    <Link
      data-row-link
      prefetch={false}
      className={clsx('rounded-xs font-medium after:absolute after:inset-0', className)}
      {...props}
    />
  );
}
