// What a browser may import of this feature: pure rules, which need nothing of Node.
export { signInPath } from './sign-in/return-path';
