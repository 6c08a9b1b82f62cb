/** A fault in how Postbode is set up. Its message tells the operator all that is needed to mend it. */
export class SetupError extends Error {
  override name = 'SetupError';
}
