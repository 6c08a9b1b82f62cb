// Owns which events an endpoint wants: by its types, its channels and its filter on their data.
// Numbers are compared by their digits, and data is judged as the endpoint would get it.
export { channelsInput, filterInput, withExactFilter } from './filter-input';
export { keepPastFilter } from './past-filters';
export { findMismatch, takesEvent, type JudgedEvent, type Subscription } from './takes-event';
