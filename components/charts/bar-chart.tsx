import { useFormatter } from 'next-intl';
import type { ReactNode } from 'react';
import { Bars } from './bars';
import { Chart, type ChartProps } from './chart';
import { axisTop } from './series';

export function BarChart(props: ChartProps): ReactNode {
  const format = useFormatter();
  const { data, series } = props;
  const top = axisTop(data.bars, series);
  return (
    <Chart
      {...props}
      axis={[top, top / 2, 0].map((value) => format.number(value, { notation: 'compact' }))}
      isEmpty={series.every(({ name }) => !data.total[name])}
      formatValue={(value) => format.number(value)}
    >
      {(marks) => <Bars {...marks} bars={data.bars} series={series} />}
    </Chart>
  );
}
