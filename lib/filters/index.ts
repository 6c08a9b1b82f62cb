// Owns which events an endpoint wants: by its types, its channels and its filter on their data.
// Numbers are compared by their digits, and data is judged as the endpoint would get it.
export { doubtReasons } from './doubts';
export { explainFiltered, type FilterReason } from './explain';
export { channelsInput, filterInput, withExactFilter, withPlainFilter } from './filter-input';
export { stillPassesSql } from './judge-stored';
export { listFilterFields, type FilterField } from './list-fields';
export { keepPastFilter } from './past-filters';
export { previewFilter, previewFilterInput, type FilterPreview } from './preview-filter';
export { findMismatch, takesEvent, type JudgedEvent, type Subscription } from './takes-event';
