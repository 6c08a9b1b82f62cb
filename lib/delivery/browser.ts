// What a browser may import of this feature: pure rules, which need nothing of Node.
export { outcomes } from './outcome';
