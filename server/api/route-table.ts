import type { RouteGroup } from './route';
import { eventRoutes } from './routes/events';
import { organizationRoutes } from './routes/organizations';

export const routeGroups: RouteGroup[] = [organizationRoutes, eventRoutes];
