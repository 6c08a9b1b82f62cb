'use client';

import { clsx } from 'clsx';
import { Check, Ellipsis } from 'lucide-react';
import Link from 'next/link';
import { DropdownMenu } from 'radix-ui';
import {
  createContext,
  use,
  useRef,
  type ReactElement,
  type ReactNode,
  type RefObject,
} from 'react';
import { Button } from './button';

const TriggerContext = createContext<RefObject<HTMLButtonElement | null>>({ current: null });

type MenuProps = { align?: 'start' | 'end'; children: ReactNode } & (
  | { trigger: ReactElement }
  /** Names the default trigger, a button with three dots. */
  | { label: string }
);

export function Menu({ align = 'end', children, ...props }: MenuProps): ReactNode {
  const trigger = useRef<HTMLButtonElement>(null);
  return (
    // A modal menu locks scrolling with an injected style, which the policy forbids.
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger ref={trigger} asChild>
        {'trigger' in props ? (
          props.trigger
        ) : (
          <Button variant="ghost" size="icon" aria-label={props.label}>
            <Ellipsis />
          </Button>
        )}
      </DropdownMenu.Trigger>
      <DropdownMenu.Content
        align={align}
        sideOffset={6}
        collisionPadding={8}
        className={clsx(
          'z-40 max-h-(--radix-dropdown-menu-content-available-height) max-w-72 min-w-52',
          'overflow-y-auto rounded-xl border bg-surface p-1 text-left shadow-lg outline-none',
        )}
      >
        <TriggerContext value={trigger}>{children}</TriggerContext>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}

const itemClass = clsx(
  'flex cursor-pointer items-center gap-2 rounded-lg px-2.5 py-1.5 outline-none select-none',
  'data-disabled:cursor-default data-disabled:opacity-55 data-highlighted:bg-subtle',
);

interface MenuItemProps {
  onSelect: () => void;
  danger?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

export function MenuItem({ danger, onSelect, ...props }: MenuItemProps): ReactNode {
  const trigger = use(TriggerContext);
  const tone = danger ? 'text-danger' : '[&>svg]:text-muted';

  function select(): void {
    // A dialog that this opens gives the focus back to what had it, and the item is gone by then.
    trigger.current?.focus();
    onSelect();
  }

  return <DropdownMenu.Item className={clsx(itemClass, tone)} onSelect={select} {...props} />;
}

export function MenuLink(props: { href: string; children: ReactNode }): ReactNode {
  return (
    <DropdownMenu.Item asChild className={clsx(itemClass, '[&>svg]:text-muted')}>
      <Link {...props} />
    </DropdownMenu.Item>
  );
}

export function MenuSeparator(): ReactNode {
  return <DropdownMenu.Separator className="-mx-1 my-1 border-t" />;
}

interface MenuChoicesProps<Value> {
  label: string;
  value: Value;
  choices: readonly { value: Value; label: ReactNode }[];
  onChange: (value: Value) => void;
}

export function MenuChoices<Value extends string>(props: MenuChoicesProps<Value>): ReactNode {
  return (
    <DropdownMenu.RadioGroup value={props.value} aria-label={props.label}>
      <DropdownMenu.Label className="px-2.5 py-1.5 text-xs text-muted">
        {props.label}
      </DropdownMenu.Label>
      {props.choices.map(({ value, label }) => (
        <DropdownMenu.RadioItem
          key={value}
          value={value}
          className={itemClass}
          onSelect={() => props.onChange(value)}
        >
          {label}
          <DropdownMenu.ItemIndicator className="ml-auto text-accent-ink">
            <Check />
          </DropdownMenu.ItemIndicator>
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}
