import type { RouteGroup } from './route';
import { alertRoutes } from './routes/alerts';
import { deliveryRoutes } from './routes/deliveries';
import { endpointRoutes } from './routes/endpoints';
import { eventTypeRoutes } from './routes/event-types';
import { eventRoutes } from './routes/events';
import { operationRoutes } from './routes/operations';
import { organizationRoutes } from './routes/organizations';
import { peopleRoutes } from './routes/people';
import { publishingRoutes } from './routes/publishing';
import { secretRoutes } from './routes/secrets';
import { sendingRoutes } from './routes/sending';
import { withdrawingRoutes } from './routes/withdrawing';

export const routeGroups: RouteGroup[] = [
  publishingRoutes,
  eventTypeRoutes,
  organizationRoutes,
  peopleRoutes,
  endpointRoutes,
  secretRoutes,
  sendingRoutes,
  operationRoutes,
  eventRoutes,
  withdrawingRoutes,
  deliveryRoutes,
  alertRoutes,
];
