// The product by which alerts are sent. It is the same in every installation, so an alert has the
// usual envelope and signatures whatever the watched product sends to its customers.
import { ALERT_PRODUCT_ID, alertTypes } from '@/lib/values/alerts';
import { once } from '@/lib/values/once';
import type { Product } from './product';
import { parseStoredProduct } from './product-file-parser';
import { STANDARD_SECRET_PREFIX } from './wire-format';

const file = {
  id: 'alerts',
  name: 'Postbode',
  headerPrefix: 'Postbode',
  secretPrefix: STANDARD_SECRET_PREFIX,
  environments: ['live', 'test'],
  modes: ['event'],
  // Only the vendor chooses these URLs, and its own tools may listen on any port.
  ports: 'any',
  referenceFields: [],
  timeoutSeconds: 10,
  // Someone is waiting for an alert, so the first retries come soon.
  retryDelaysSeconds: [5, 30, 120, 600, 1800, 7200, 21600, 43200],
  plans: { internal: null },
  retentionDays: 30,
  eventTypes: Object.fromEntries(alertTypes.map((type) => [type, { description: type }])),
};

export const alertProduct = once((): Product => ({
  ...parseStoredProduct(JSON.stringify(file)),
  id: ALERT_PRODUCT_ID,
}));
