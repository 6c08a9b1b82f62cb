'use client';

import type { ReactNode } from 'react';
import { Fault } from '@/components/frame/fault';

export default function RootError(): ReactNode {
  return (
    <main className="pt-[15dvh]">
      <Fault />
    </main>
  );
}
