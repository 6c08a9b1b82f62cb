import { isStorable } from '@/lib/values/parse-input';
import { shortId } from '../short-id';
import { fromMessageId, fromSvixEndpointId } from '@/lib/values/svix-ids';

const MAX_INPUT_LENGTH = 2000;
/** Each word that is tried costs a search. */
const MAX_WORDS = 8;

const INVISIBLE = /[\p{Cf}]/gu;
/** What a ticket, a chat or a sentence puts around an id. */
const WRAPPING = String.raw`[\s\p{Quotation_Mark}\x60´′″<>()[\]{}*,;.:!?\\]`;
const WRAPPED = new RegExp(`^${WRAPPING}+|${WRAPPING}+$`, 'gu');

const OWN_ID =
  /evt_[A-Za-z0-9]{22}(?![A-Za-z0-9])|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}/;
const SVIX_ID = /\b(msg|ep)_[A-Za-z0-9]{27}\b/;
const ORGANIZATION_IN_PATH = /\/orgs\/[^/]+\/([\w.-]+)/;
const ADDRESS = /[^\s<>"':]+@[^\s<>"']+/;
/** The value in `request_id: req_1`, `request_id=req_1` and `"request_id":"req_1"`. */
const LABELLED_VALUE = /^[\p{L}\p{N}_ #-]+\p{Quotation_Mark}?\s*[:=](.+)$/u;

/** An id as the dashboard prints it. Some programs turn its ellipsis into three dots. */
const PRINTED_ID = /(?:…|\.{3})([0-9a-f]{6})(?!\w)/i;
const PRINTED_ID_WITHOUT_DOTS = /^[0-9a-f]{6}$/i;
const BETWEEN_WORDS = /[\s\p{Quotation_Mark},;=#]+|:\s/u;

const LINK = /https?:\/\/[^\s<>"]+|^\/\S+/;
const LIST_PATH =
  /^\/(events|deliveries|overview|search|audit|admin\/\w+|orgs\/[^/]+\/[^/]+\/(people|audit))$/;

function unwrap(text: string): string {
  return text.replace(WRAPPED, '');
}

/** The words of a sentence that may be an id. Bare numbers go last, being mostly a ticket's own. */
function idLikeWords(text: string): string[] {
  const words = text
    .split(BETWEEN_WORDS)
    .map(unwrap)
    .filter((word) => word.length > 2 && /[\d_]|\w-\w/.test(word));
  const rank = (word: string): number => Number(!/\p{L}/u.test(word)) + Number(!/[\d_]/.test(word));
  return words.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_WORDS);
}

/** The path and query of a pasted link to one of the dashboard's lists. */
export function listLinkIn(input: string, publicUrl: string): string | undefined {
  const text = unwrap(input.slice(0, MAX_INPUT_LENGTH).replace(INVISIBLE, ''));
  const link = unwrap(LINK.exec(text)?.[0] ?? '');
  if (!URL.canParse(link, publicUrl)) return undefined;

  // The dashboard may go by several names, but `https://example.com/events` is likelier an endpoint.
  const { origin, pathname, search } = new URL(link, publicUrl);
  const isOurs = origin === new URL(publicUrl).origin || search !== '';
  return isOurs && LIST_PATH.test(pathname) ? pathname + search : undefined;
}

/**
 * What pasted text may be asking for, most literal first, as a reference may itself hold quotes or
 * end in a dot.
 */
export function searchTermsOf(input: string): string[] {
  const literal = input.slice(0, MAX_INPUT_LENGTH).trim();
  const bare = unwrap(literal.replace(INVISIBLE, ''));
  const svixId = SVIX_ID.exec(bare)?.[0];
  const parts = [
    OWN_ID.exec(bare)?.[0],
    svixId && (fromSvixEndpointId(svixId) ?? fromMessageId(svixId)),
    ORGANIZATION_IN_PATH.exec(bare)?.[1],
    ADDRESS.exec(bare)?.[0],
    LABELLED_VALUE.exec(bare)?.[1],
  ].map((part) => unwrap(part ?? ''));
  const unquoted = literal.replace(/^\p{Quotation_Mark}|\p{Quotation_Mark}$/gu, '').trim();

  const toShortId = (end: string | undefined): string => (end ? shortId(end.toLowerCase()) : '');
  const printedId = toShortId(PRINTED_ID.exec(literal)?.[1]);
  const guessedId = toShortId(PRINTED_ID_WITHOUT_DOTS.exec(bare)?.[0]);

  const terms = [literal, unquoted, bare, ...parts, printedId, ...idLikeWords(bare), guessedId];
  return [...new Set(terms)].filter((term) => term !== '' && isStorable(term));
}
