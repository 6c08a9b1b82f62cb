import type { ReactNode } from 'react';
import { Problem } from '@/components/frame/problem';

export default function NotFound(): ReactNode {
  return <Problem kind="notFound" />;
}
