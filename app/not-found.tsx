import type { ReactNode } from 'react';
import { Problem } from '@/components/frame/problem';

export default function NotFound(): ReactNode {
  return (
    <main className="pt-[15dvh]">
      <Problem kind="notFound" />
    </main>
  );
}
