import type { ReactNode } from 'react';
import { Problem } from '@/components/frame/problem';

export default function Forbidden(): ReactNode {
  return <Problem kind="forbidden" />;
}
