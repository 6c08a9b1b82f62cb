// How six providers differ, by their documentation: where the issuer lives, which claims are in the
// ID token of the code flow and which in userinfo, and what the discovery document says.
export interface Account {
  email?: string;
  isVerified?: boolean;
}

type Claims = Record<string, unknown>;

export interface ProviderProfile {
  issuerPath: string;
  idToken(account: Account): Claims;
  userinfo(account: Account): Claims;
  /** Goes over the standard document. `undefined` takes a member out. */
  discovery?: Claims;
}

const standard = ({ email, isVerified }: Account) => ({ email, email_verified: isVerified });
const addressOnly = ({ email }: Account) => ({ email });
const TENANT = '3f1c9a52-7d04-4b6e-9c1a-52e8d0b7a614';

/** Userinfo has a fixed set of claims, and nothing says whether the address is verified. */
const entra: ProviderProfile = {
  issuerPath: `/${TENANT}/v2.0`,
  idToken: ({ email }) => ({ email, preferred_username: 'owner@example.com', tid: TENANT }),
  userinfo: addressOnly,
  discovery: { msgraph_host: 'graph.test', code_challenge_methods_supported: undefined },
};

export const providerProfiles = {
  'Entra ID': entra,
  'Entra ID with xms_edov': {
    ...entra,
    idToken: (account) => ({ ...entra.idToken(account), xms_edov: account.isVerified }),
  },
  // An ID token that comes with an access token is a thin one.
  Okta: { issuerPath: '/oauth2/default', idToken: addressOnly, userinfo: standard },
  Google: {
    issuerPath: '',
    idToken: (account) => ({ ...standard(account), hd: 'example.com' }),
    userinfo: (account) => ({ ...standard(account), hd: 'example.com' }),
  },
  Auth0: { issuerPath: '/', idToken: standard, userinfo: standard },
  Keycloak: { issuerPath: '/realms/staff', idToken: standard, userinfo: standard },
  Cognito: {
    issuerPath: '/eu-west-1_Ab12Cd34E',
    idToken: (account) => ({ ...standard(account), token_use: 'id' }),
    userinfo: ({ email, isVerified }) => ({ email, email_verified: isVerified?.toString() }),
    discovery: { code_challenge_methods_supported: undefined, claims_supported: undefined },
  },
} satisfies Record<string, ProviderProfile>;
