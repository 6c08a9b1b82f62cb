// Owns what Svix's types and endpoints mean in our terms, and copying them from a Svix server.
// server/svix answers Svix's API with the same meanings.
export { keptInput, toEntry, typeDefaults, typeIn, type TypeIn } from './event-type';
export { either, plainName, SECONDS_A_MINUTE, toSettings } from './fields';
export { importFromSvix } from './import/import-from-svix';
export type { Counts } from './import/report';
