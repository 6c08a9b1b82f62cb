// Owns the vendor's customers: their ids, names and plans. Deleting one puts all its data out of
// reach at once.
export { addOwners } from './add-owners';
export { deleteOrganization, removeOrganization } from './delete-organization';
export { addProfile, insertProfile, listProfiles, profileInput, updateProfile } from './profiles';
export {
  changeOrganization,
  createOrganization,
  findAndLockOrganizations,
  insertOrganizations,
  putOrganization,
  putOrganizationInput,
  refuseUnknownPlan,
  updateOrganization,
} from './put-organization';
export {
  getOrganization,
  listOrganizations,
  listOrganizationsInput,
  toOrganizationView,
  type OrganizationView,
} from './read-organizations';
