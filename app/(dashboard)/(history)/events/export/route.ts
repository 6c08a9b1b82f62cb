import { exportEvents } from '@/lib/history';
import { downloadCsv } from '../../_parts/download-csv';

export function GET(request: Request): Promise<Response> {
  return downloadCsv(request, 'events', exportEvents);
}
