import causes from './causes.json';
import common from './common.json';
import errors from './errors.json';
import frame from './frame.json';
import mail from './mail.json';
import signIn from './signIn.json';

export const nl = {
  causes,
  common,
  errors,
  frame,
  mail,
  signIn,
};
