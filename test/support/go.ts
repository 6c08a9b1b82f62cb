/** Optimizing takes longer than these programs run. With the same flags, all share Go's cache. */
export const GO_BUILD = ['build', '-gcflags=all=-N -l -dwarf=false', '-ldflags=-s -w'];
