import { useFormatter } from 'next-intl';
import { DAY, HOUR, MINUTE, SECOND } from '@/lib/values/time';

/** Each unit, from the duration on at which it reads best. */
const units = [
  { unit: 'day', size: DAY, from: 2 * DAY },
  { unit: 'hour', size: HOUR, from: HOUR },
  { unit: 'minute', size: MINUTE, from: MINUTE },
  { unit: 'second', size: SECOND, from: SECOND },
];

export function useFormats(): Record<'rate' | 'duration', (value: number) => string> {
  const format = useFormatter();
  return {
    // Rounded down, so that 100% means that nothing failed.
    rate: (rate) =>
      format.number(Math.floor(rate * 1000) / 1000, { style: 'percent', maximumFractionDigits: 1 }),
    duration(ms) {
      const { unit = 'millisecond', size = 1 } = units.find(({ from }) => ms >= from) ?? {};
      return format.number(ms / size, { style: 'unit', unit, maximumSignificantDigits: 2 });
    },
  };
}
