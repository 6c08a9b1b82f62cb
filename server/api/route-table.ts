import type { RouteGroup } from './route';
import { eventRoutes } from './routes/events';
import { organizationRoutes } from './routes/organizations';
import { peopleRoutes } from './routes/people';

export const routeGroups: RouteGroup[] = [organizationRoutes, peopleRoutes, eventRoutes];
