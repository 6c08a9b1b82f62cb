// Alerts are the events of a product that is built in. Its endpoints belong to internal
// organizations, one for each product that is watched, which are nobody's customers.

/** No product file can have this id. */
export const ALERT_PRODUCT_ID = '_alerts';

/** An internal organization is named after the product that it watches, or this for all. */
export const ALL_PRODUCTS = '*';

export const alertTypes = [
  'endpoint.failing',
  'endpoint.recovered',
  'endpoint.paused',
  'delivery.failed',
  'quota.exceeded',
] as const;
export type AlertType = (typeof alertTypes)[number];

export const alertFormats = ['json', 'slack', 'discord', 'teams'] as const;
