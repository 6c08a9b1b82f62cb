// Who may use each service, written from the documented roles rather than from the code's own table.
import type { ActorName, Scene } from './scene';

export interface Rule {
  /** The arguments after the context and the actor. */
  input: (scene: Scene, actor) => unknown[];
  allowed: ActorName[];
  /**
   * What those outside the organization meet if their role would do: `not_found` by default,
   * `forbidden` for a service of the whole installation, and `nothing` for a list.
   */
  outsiders?: 'forbidden' | 'nothing';
  /** For a list: a text that it holds only for those who are allowed. */
  shows?: (scene: Scene) => string;
  exceptions?: Partial<Record<ActorName, string>>;
  /** A call that is allowed cannot be repeated in the same scene. */
  usesUp?: true;
}

const staff: ActorName[] = ['support', 'operator'];
const managers: ActorName[] = ['owner', 'portalOwner', 'operator', 'adminKey'];
const insiders: ActorName[] = ['owner', 'member', 'portalOwner', 'portalMember'];
const readers: ActorName[] = [...insiders, ...staff, 'readKey', 'adminKey', 'confinedKey'];
/** An organization itself belongs to no environment. */
const organizationReaders: ActorName[] = [...readers, 'testKey'];
const memberManagers: ActorName[] = ['owner', 'operator', 'adminKey'];
const vendor: ActorName[] = ['operator', 'adminKey'];
const needsLiveKey = { testKey: 'forbidden' };

const ofEndpoint = (allowed: ActorName[], ...more): Rule => ({
  allowed,
  input: ({ endpoint }) => [endpoint.id, ...more],
});
const ofOrganization = (allowed: ActorName[], ...more): Rule => ({
  allowed,
  input: ({ organization }) => [organization, ...more],
});
const ofInstallation = (allowed: ActorName[], ...input): Rule => ({
  allowed,
  input: () => input,
  outsiders: 'forbidden',
});
const list = (allowed: ActorName[], shows: Rule['shows'], input: Rule['input'] = () => [{}]) =>
  ({ allowed, shows, input, outsiders: 'nothing' }) satisfies Rule;

function publishing(wrap: (event: object) => object): Rule {
  return {
    allowed: ['publishKey', 'adminKey', 'testKey'],
    outsiders: 'forbidden',
    exceptions: { otherProductKey: 'unknown_organization' },
    input({ organization }, actor) {
      const type = actor.productId === 'korzen' ? 'bot' : 'check.blocked';
      const data = { request_id: 'r', class: type };
      return [JSON.stringify(wrap({ organization: organization.externalId, type, data }))];
    },
  };
}

const typeReaders: ActorName[] = [
  ...staff,
  ...(['readKey', 'adminKey', 'testKey', 'confinedKey', 'otherConfinedKey'] as const),
];
const ofProduct = (allowed: ActorName[], ...more): Rule => ({
  ...ofInstallation(allowed, 'kennmarq', ...more),
  exceptions: { otherProductKey: 'not_found' },
});

const spare = { email: 'spare@acme.example', role: 'member' };
const organizationId = ({ organization }: Scene) => organization.externalId;

const withdrawing: Rule = {
  ...list(
    vendor,
    ({ eventId }) => eventId,
    ({ eventId }) => [{ ids: [eventId], dry_run: true }],
  ),
  exceptions: { otherOwner: 'forbidden', otherPortal: 'forbidden' },
};

const firstRows = { beyond: null, ascending: true, count: 10 };
const showsEvent = { shows: ({ eventId }: Scene) => eventId, exceptions: { testKey: 'nothing' } };
const withoutSvixApi: Rule = {
  ...ofEndpoint([]),
  exceptions: { otherProductKey: 'not_found', testKey: 'not_found' },
};

/** By the service's name, and after a colon what sets apart a second way to call it. */
export const rules: Record<string, Rule> = {
  publishEvent: publishing((event) => event),
  publishEvents: publishing((event) => ({ events: [event] })),

  createEndpoint: {
    allowed: [...managers, 'testKey'],
    input: ({ organization, endpoint }) => [organization, { url: endpoint.url }],
  },
  listEndpoints: {
    ...ofOrganization(readers),
    shows: ({ endpoint }) => endpoint.id,
    exceptions: { testKey: 'nothing' },
  },
  listAllEndpoints: list(readers, ({ endpoint }) => endpoint.id),
  getSetup: {
    ...ofOrganization(readers),
    shows: ({ endpoint }) => endpoint.id,
    exceptions: { testKey: 'nothing' },
  },
  previewFilter: ofOrganization(organizationReaders, { filter: { kind: 'clip' } }),
  getEndpoint: ofEndpoint(readers),
  getEndpointActivity: ofEndpoint(readers),
  getEndpointReport: ofEndpoint(readers),
  updateEndpoint: ofEndpoint(managers, { rate_limit_per_minute: 600 }),
  rotateSecret: ofEndpoint(managers, { end_overlap: true }),
  endOverlap: ofEndpoint(managers),
  sendTest: ofEndpoint(managers),
  pauseEndpoint: ofEndpoint(managers),
  resumeEndpoint: ofEndpoint(managers),
  resumeEndpoints: { allowed: managers, input: ({ endpoint }) => [{ ids: [endpoint.id] }] },
  dismissMissed: ofEndpoint(managers),
  deleteEndpoint: { ...ofEndpoint(managers), usesUp: true },
  recoverEndpoint: ofEndpoint(managers, { from: '2027-01-01T00:00:00Z' }),
  replayEndpoint: ofEndpoint(managers, { from: '2027-01-01T00:00:00Z', dry_run: true }),
  actOnList: {
    allowed: managers,
    input: ({ endpoint }) => [
      { kind: 'replay', endpointId: endpoint.id, query: { from: '2027-01-01' } },
    ],
  },
  getOperation: { allowed: readers, input: ({ operationId }) => [operationId] },
  listRecentOperations: list(readers, ({ operationId }) => operationId),
  retryEndpoint: ofEndpoint([...managers, 'support']),
  skipDelivery: { allowed: managers, input: ({ pendingId }) => [pendingId], usesUp: true },
  resendDelivery: {
    allowed: [...managers, 'support'],
    input: ({ deliveryId }) => [deliveryId],
    usesUp: true,
  },

  withdrawEvents: withdrawing,
  eraseEvents: withdrawing,

  getEvent: { allowed: readers, input: ({ eventId }) => [eventId] },
  getDelivery: { allowed: readers, input: ({ deliveryId }) => [deliveryId] },
  getDeliveryReport: { allowed: readers, input: ({ deliveryId }) => [deliveryId] },
  reachFiltered: { allowed: readers, input: ({ endpoint }) => [{ endpoint: endpoint.id }] },
  listOrganizationChoices: list(organizationReaders, organizationId),
  listEvents: list(readers, ({ eventId }) => eventId),
  'listEvents: of a delivery': list(
    readers,
    ({ eventId }) => eventId,
    ({ deliveryId }) => [{ delivery: deliveryId }],
  ),
  exportEvents: list(readers, ({ eventId }) => eventId),
  listDeliveries: list(readers, ({ deliveryId }) => deliveryId),
  'listDeliveries: of an endpoint': list(
    readers,
    ({ deliveryId }) => deliveryId,
    ({ endpoint }) => [{ endpoint: endpoint.id }],
  ),
  exportDeliveries: list(readers, ({ deliveryId }) => deliveryId),
  listFilterChoices: list(
    readers,
    ({ endpoint }) => endpoint.origin,
    ({ endpoint }) => [{ endpoint: endpoint.id }],
  ),
  'search: for an event': list(readers, organizationId, ({ eventId }) => [{ q: eventId }]),
  'search: for a delivery': list(readers, organizationId, ({ deliveryId }) => [{ q: deliveryId }]),
  'search: for an endpoint': list(readers, organizationId, ({ endpoint }) => [{ q: endpoint.id }]),
  'search: for an organization': list(
    organizationReaders,
    (scene) => `Customer ${organizationId(scene)}`,
    (scene) => [{ q: organizationId(scene) }],
  ),

  reachOrganization: ofOrganization(organizationReaders, 'read'),
  getOrganization: ofOrganization(organizationReaders),
  listOrganizations: list(organizationReaders, organizationId),
  putOrganization: {
    ...ofOrganization(vendor, { name: 'Acme', plan: 'standard' }),
    outsiders: 'forbidden',
    exceptions: { otherProductKey: 'not_found' },
    usesUp: true,
  },
  createOrganization: {
    allowed: vendor,
    input: ({ organization }) => [
      { ...organization, externalId: `${organization.externalId}-new` },
      { name: 'Acme', plan: 'standard' },
    ],
    outsiders: 'forbidden',
    exceptions: { otherProductKey: 'not_found' },
    usesUp: true,
  },
  updateOrganization: { ...ofOrganization(vendor, { name: 'Acme' }), exceptions: needsLiveKey },
  deleteOrganization: { ...ofOrganization(vendor), exceptions: needsLiveKey, usesUp: true },
  createPortalLink: { ...ofOrganization(vendor, spare), exceptions: needsLiveKey },

  addProfile: { ...ofProduct(vendor, { name: 'Acme' }), usesUp: true },
  updateProfile: { ...ofOrganization(vendor, { name: 'Acme' }), exceptions: needsLiveKey },
  listProfiles: list(organizationReaders, organizationId, () => ['kennmarq', firstRows]),
  listMessages: { ...ofOrganization(readers, {}, firstRows), ...showsEvent },
  listAttempts: { ...ofOrganization(readers, {}, firstRows), ...showsEvent },
  listMessageDeliveries: {
    allowed: readers,
    input: ({ organization, eventId }) => [organization, [eventId]],
    ...showsEvent,
  },
  countAttempts: {
    allowed: readers,
    input: ({ organization, deliveryId }) => [organization, { attempt: { deliveryId, number: 1 } }],
    ...showsEvent,
    shows: () => '"succeeded":1',
  },
  getMessage: { allowed: readers, input: ({ organization, eventId }) => [organization, eventId] },
  eraseAnswer: {
    allowed: ['operator', 'adminKey'],
    input: ({ endpoint, deliveryId }) => [{ endpointId: endpoint.id, deliveryId, number: 1 }],
  },
  readSecret: withoutSvixApi,
  readPlainHeaders: withoutSvixApi,
  amendEndpoint: withoutSvixApi,
  readTypeTimes: ofProduct(typeReaders, []),

  listMembers: ofOrganization(['owner', 'member', ...staff]),
  inviteMember: {
    ...ofOrganization(memberManagers, { email: 'new@acme.example', role: 'member' }),
    exceptions: needsLiveKey,
    usesUp: true,
  },
  resendInvitation: {
    ...ofOrganization(memberManagers, { email: spare.email }),
    exceptions: needsLiveKey,
  },
  changeMemberRole: { ...ofOrganization(memberManagers, spare), exceptions: needsLiveKey },
  removeMember: {
    ...ofOrganization(memberManagers, spare.email),
    exceptions: needsLiveKey,
    usesUp: true,
  },
  listAuditEntries: ofOrganization(['owner', ...staff]),
  'listAuditEntries: of all': ofInstallation(staff, null),

  createOrganizationKey: ofOrganization(['owner', 'operator'], {}),
  listKeys: ofOrganization(['owner', 'operator']),
  'listKeys: of all': ofInstallation(['operator']),
  revokeKey: { allowed: ['owner', 'operator'], input: ({ keyId }) => [keyId], usesUp: true },
  createKey: ofInstallation(['operator'], { product: 'korzen', environment: 'live', role: 'read' }),

  createAlertEndpoint: {
    ...ofInstallation([...vendor, 'testKey', 'otherProductKey']),
    input: ({ endpoint }) => [{ url: endpoint.url }],
  },
  listAlertEndpoints: {
    ...ofInstallation(vendor),
    shows: ({ alertEndpoint }) => alertEndpoint.id,
    exceptions: { testKey: 'nothing', otherProductKey: 'nothing' },
  },
  deleteAlertEndpoint: {
    ...ofInstallation(vendor),
    input: ({ alertEndpoint }) => [alertEndpoint.id],
    exceptions: { testKey: 'not_found', otherProductKey: 'not_found' },
    usesUp: true,
  },

  listEventTypes: ofProduct(typeReaders, {}),
  getEventType: ofProduct(typeReaders, 'mark.failed'),
  putEventType: ofProduct(vendor, 'mark.queued', '{"description":"A file waits its turn."}'),
  archiveEventType: {
    ...ofProduct([], 'mark.failed'),
    exceptions: { operator: 'conflict', adminKey: 'conflict', otherProductKey: 'not_found' },
  },

  getOverview: ofInstallation(staff),
  listPausedByFailures: ofInstallation(staff),
  getTraffic: ofInstallation(staff),
  listFailures: ofInstallation(staff, { cause: 'timeout' }),
  getFirstSteps: ofInstallation(['operator']),
  listStaff: ofInstallation(['operator']),
  setStaff: ofInstallation(['operator'], { email: 'new@vendor.example', role: 'support' }),
  addStaff: ofInstallation(['operator'], { email: 'added@vendor.example', role: 'support' }),
  changeStaffRole: ofInstallation(['operator'], {
    email: 'support@vendor.example',
    role: 'support',
  }),
  removeStaff: { ...ofInstallation(['operator'], 'support@vendor.example'), usesUp: true },
  createLoginLink: ofInstallation(['operator'], { email: spare.email }),
  importEndpoints: {
    ...ofInstallation(['operator']),
    input: ({ organization, endpoint }) => [
      { product: organization.productId, environment: 'live' },
      [Buffer.from(JSON.stringify({ organization: organization.externalId, url: endpoint.url }))],
      () => {},
    ],
  },
  importFromSvix: {
    ...ofInstallation([]),
    input: () => [{ product: 'kennmarq', environment: 'live' }, {}, {}],
    exceptions: { operator: 'invalid_request' },
  },
  countProductData: ofInstallation(['operator'], 'kennmarq'),
  removeProduct: { ...ofInstallation(['operator'], 'kennmarq'), usesUp: true },
  changeSecret: {
    ...ofInstallation([], 'another secret, of enough characters'),
    exceptions: { operator: 'Postbode is running on this database. Stop all its processes first.' },
  },
};

/** They tell of, or change, only the one who asks. */
export const aboutTheActor = [
  'listOwnOrganizations',
  'offeredKinds',
  'rememberLocale',
  'cancelKeyRequest',
  'visibleProducts',
  'refuseUnreadRequest',
];
