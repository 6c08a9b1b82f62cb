// What a browser may import of this feature: pure rules, which need nothing of Node.
export { linesOf, LINK_LABEL } from './chat/card';
export { chatCard, formatToAskAbout, suggestFormat } from './chat';
export { destinationOf, isChatFormat } from './destination';
