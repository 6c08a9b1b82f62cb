import { isStorable } from '@/lib/values/parse-input';

const MAX_INPUT_LENGTH = 2000;

const INVISIBLE = /[\p{Cf}]/gu;
/** What a ticket, a chat or a sentence puts around an id. */
const WRAPPING = String.raw`[\s\p{Quotation_Mark}\x60´′″<>()[\]{}*,;.:!?\\]`;
const WRAPPED = new RegExp(`^${WRAPPING}+|${WRAPPING}+$`, 'gu');

const OWN_ID =
  /evt_[A-Za-z0-9]{22}(?![A-Za-z0-9])|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}/;
const ORGANIZATION_IN_PATH = /\/orgs\/[^/]+\/([\w.-]+)/;
const ADDRESS = /[^\s<>"':]+@[^\s<>"']+/;
/** The value in `request_id: req_1`, `request_id=req_1` and `"request_id":"req_1"`. */
const LABELLED_VALUE = /^[\w -]+\p{Quotation_Mark}?\s*[:=](.+)$/u;

function unwrap(text: string): string {
  return text.replace(WRAPPED, '');
}

function termInUrl(text: string): string | undefined {
  if (!URL.canParse(text)) return undefined;
  const { pathname, searchParams } = new URL(text);
  const filter = ['q', 'reference', 'organization'].find((name) => searchParams.has(name));
  if (filter !== undefined) return searchParams.get(filter) ?? undefined;
  return ORGANIZATION_IN_PATH.exec(pathname)?.[1];
}

/**
 * What pasted text may be asking for, most literal first, as a reference may itself hold quotes or
 * end in a dot.
 */
export function searchTermsOf(input: string): string[] {
  const literal = input.slice(0, MAX_INPUT_LENGTH).trim();
  const bare = unwrap(literal.replace(INVISIBLE, ''));
  const parts = [
    OWN_ID.exec(bare)?.[0],
    termInUrl(bare),
    ADDRESS.exec(bare)?.[0],
    LABELLED_VALUE.exec(bare)?.[1],
  ].map((part) => unwrap(part ?? ''));
  const unquoted = literal.replace(/^\p{Quotation_Mark}|\p{Quotation_Mark}$/gu, '').trim();

  const terms = [literal, unquoted, bare, ...parts];
  return [...new Set(terms)].filter((term) => term !== '' && isStorable(term));
}
