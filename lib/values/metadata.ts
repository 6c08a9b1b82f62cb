import { z } from 'zod';
import { storableText } from './parse-input';

const MAX_METADATA_MEMBERS = 50;

/** The vendor's own texts by name. */
export const metadataInput = z
  .record(storableText.min(1).max(100), storableText.max(500, 'must be at most 500 characters'), {
    error: ({ code }) =>
      code === 'invalid_key' ? 'a name must be 1 to 100 characters' : undefined,
  })
  .refine(
    (metadata) => Object.keys(metadata).length <= MAX_METADATA_MEMBERS,
    `must have at most ${MAX_METADATA_MEMBERS} entries`,
  );
