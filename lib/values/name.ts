import { storableText } from './parse-input';

/** What people call an organization or a key. */
export const nameInput = storableText
  .trim()
  .min(1, 'must not be empty')
  .max(200, 'must be at most 200 characters');
