import type { ReactNode } from 'react';
import { BarePage } from '@/components/frame/bare-page';
import { Problem } from '@/components/frame/problem';

export default function NotFound(): ReactNode {
  return (
    <BarePage>
      <Problem kind="notFound" />
    </BarePage>
  );
}
