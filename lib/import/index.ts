// Owns bringing in a vendor's existing customers and endpoints from a file. A bad row harms no
// other, nobody is mailed, and a second run of the same file changes nothing.
export {
  findTarget,
  importEndpoints,
  importRows,
  wordRefusal,
  type ImportTarget,
  type ImportResult,
  type ImportTotals,
  type Remark,
} from './import-endpoints';
export { importProfile } from './import-profile';
export type { FileRow } from './read-rows';
