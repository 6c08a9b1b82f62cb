import admin from './admin.json';
import audit from './audit.json';
import causes from './causes.json';
import common from './common.json';
import errors from './errors.json';
import frame from './frame.json';
import keys from './keys.json';
import mail from './mail.json';
import people from './people.json';
import signIn from './signIn.json';

export const de = {
  admin,
  audit,
  causes,
  common,
  errors,
  frame,
  keys,
  mail,
  people,
  signIn,
};
