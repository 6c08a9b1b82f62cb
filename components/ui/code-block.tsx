import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { CopyButton } from './copy-button';

interface CodeBlockProps {
  label: string;
  /** What is copied, and shown unless there are children. */
  code: string;
  /** Breaks long lines, where the default is to scroll. */
  wrap?: boolean;
  actions?: ReactNode;
  children?: ReactNode;
}

export function CodeBlock({ label, code, wrap, actions, children }: CodeBlockProps): ReactNode {
  return (
    <div className="min-w-0 overflow-hidden rounded-lg border bg-canvas">
      <div className="flex flex-wrap items-center gap-1 border-b py-0.5 pr-0.5 pl-3.5">
        <span className="mr-auto truncate text-xs font-medium text-muted">{label}</span>
        {actions}
        <CopyButton text={code} label={label} />
      </div>
      <pre
        tabIndex={0}
        role="group"
        aria-label={label}
        className={clsx(
          'max-h-[32rem] overflow-auto p-3.5 font-mono text-xs/5 -outline-offset-2',
          wrap && 'break-all whitespace-pre-wrap',
        )}
      >
        <code>{children ?? code}</code>
      </pre>
    </div>
  );
}

export function Code({ children }: { children: ReactNode }): ReactNode {
  return (
    <code className="rounded-sm bg-subtle px-1 py-0.5 font-mono text-[0.85em] wrap-anywhere text-ink">
      {children}
    </code>
  );
}
