// What a browser may import of this feature: pure rules, which need nothing of Node.
export { editableSettings } from './editable-settings';
export { CERTIFICATE_WARNING_MS } from './receiver-security/expiry';
