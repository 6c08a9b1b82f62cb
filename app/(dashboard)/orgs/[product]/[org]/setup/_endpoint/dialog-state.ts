import type { EndpointWithSecret, SetupEndpoint } from '@/lib/endpoints';

export interface RecoverRequest {
  kind: 'recover';
  /** By default, all that the endpoint has missed. */
  from?: Date;
  to?: Date;
  afterResume?: boolean;
}

export type DialogState =
  | { kind: 'edit' | 'rotate' | 'endOverlap' | 'replay' | 'pause' | 'delete' }
  | { kind: 'secret'; rotated: EndpointWithSecret }
  | RecoverRequest;

/** Null closes it. */
export type OpenDialog = (dialog: DialogState | null) => void;

export interface EndpointProps {
  endpoint: SetupEndpoint;
  open: OpenDialog;
}
