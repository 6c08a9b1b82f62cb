// Owns people, their roles, sessions and sign-in links, and API keys. Tokens are stored as hashes,
// and taking a role or key away works at the next request.
export { authenticateKey, recallPublisher } from './keys/authenticate-key';
export { cancelKeyRequest, createKey, createOrganizationKey } from './keys/create-key';
export { listKeys, revokeKey, type KeyView } from './keys/manage-keys';
export { inviteMember, resendInvitation } from './people/invite-member';
export { changeMemberRole, listMembers, removeMember } from './people/members';
export { listOwnOrganizations, rememberLocale } from './people/own-account';
export { productOfPerson } from './people/product-of-person';
export { addStaff, changeStaffRole, listStaff, removeStaff } from './people/staff';
export { findKnownUser, holdUsers } from './people/users';
export { createFirstOperatorLink, createLoginLink } from './sign-in/command-line-links';
export { createPortalLink, portalLinkInput } from './sign-in/create-portal-link';
export { lifetimes } from './sign-in/lifetimes';
export {
  issueLink,
  previewLink,
  redeemLink,
  spentLink,
  type LinkPreview,
  type SignInLink,
} from './sign-in/links';
export {
  checkOidcProvider,
  createProviderFetch,
  OIDC_CALLBACK_PATH,
  ProviderUnreachable,
} from './sign-in/oidc-provider';
export { authenticatePortalToken, endPortalToken, isPortalToken } from './sign-in/portal-tokens';
export { requestSignInMail } from './sign-in/request-sign-in-mail';
export { returnPath, signInPath } from './sign-in/return-path';
export { endSession, findSessionActor } from './sign-in/sessions';
export { signInWithOidc, type Claims } from './sign-in/sign-in-with-oidc';
