// What a browser may import of this feature: pure rules, which need nothing of Node.
export {
  cleanFilter,
  operators,
  parseFilter,
  type Comparison,
  type Condition,
  type Operator,
} from './parse-filter';
