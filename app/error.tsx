'use client';

import type { ReactNode } from 'react';
import { BarePage } from '@/components/frame/bare-page';
import { Fault } from '@/components/frame/fault';

export default function RootError(): ReactNode {
  return (
    <BarePage>
      <Fault />
    </BarePage>
  );
}
