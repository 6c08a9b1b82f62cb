import activity from './activity.json';
import admin from './admin.json';
import alerts from './alerts.json';
import audit from './audit.json';
import catalog from './catalog.json';
import causes from './causes.json';
import common from './common.json';
import errors from './errors.json';
import filters from './filters.json';
import frame from './frame.json';
import history from './history.json';
import keys from './keys.json';
import mail from './mail.json';
import operations from './operations.json';
import ordering from './ordering.json';
import outcomes from './outcomes.json';
import overview from './overview.json';
import people from './people.json';
import polling from './polling.json';
import search from './search.json';
import security from './security.json';
import setup from './setup.json';
import signIn from './signIn.json';
import signing from './signing.json';

export const nl = {
  activity,
  admin,
  alerts,
  audit,
  catalog,
  causes,
  common,
  errors,
  filters,
  frame,
  history,
  keys,
  mail,
  operations,
  ordering,
  outcomes,
  overview,
  people,
  polling,
  search,
  security,
  setup,
  signIn,
  signing,
};
