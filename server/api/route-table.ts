import type { RouteGroup } from './route';
import { organizationRoutes } from './routes/organizations';

export const routeGroups: RouteGroup[] = [organizationRoutes];
