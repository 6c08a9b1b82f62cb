import { useSearchParams } from 'next/navigation';
import { useEffect, useState, type ReactNode } from 'react';
import { EditDialog } from '../_form/endpoint-dialogs';
import { useSetup } from '../setup-context';
import { ConfirmStep } from './confirm-step';
import type { DialogState, EndpointProps, OpenDialog } from './dialog-state';
import { RecoverDialog } from './recover-dialog';
import { ReplayDialog } from './replay-dialog';
import { rescueFocus } from './rescue-focus';
import { RotateDialog } from './rotate-dialog';
import { SecretDialog } from './secret-dialog';

/** The one dialog that is open for an endpoint. A link from the history opens Recover. */
export function useEndpointDialog(endpointId: string): [DialogState | null, OpenDialog] {
  const { setInHand } = useSetup();
  const query = useSearchParams();
  const isLinked = query.get('recover') === endpointId;
  const [dialog, setDialog] = useState<DialogState | null>(() => {
    if (!isLinked) return null;
    const from = new Date(query.get('from') ?? '');
    return { kind: 'recover', from: Number.isNaN(from.getTime()) ? undefined : from };
  });

  function open(next: DialogState | null): void {
    // Or a reload would open it again.
    if (isLinked) history.replaceState(null, '', location.pathname + location.hash);
    setDialog(next);
    if (next !== null) return;
    setInHand(null);
    rescueFocus(endpointId);
  }

  return [dialog, open];
}

export function EndpointDialog(props: EndpointProps & { dialog: DialogState }): ReactNode {
  const { endpoint, dialog, open } = props;
  const common = { endpoint, onClose: () => open(null) };
  const { setInHand } = useSetup();
  const { id, origin } = endpoint;

  useEffect(() => {
    // Whoever is deleting the endpoint needs no word that it is gone.
    if (dialog.kind !== 'delete') setInHand({ id, origin });
  }, [dialog.kind, id, origin, setInHand]);

  switch (dialog.kind) {
    case 'edit':
      return <EditDialog {...common} />;
    case 'rotate':
      return (
        <RotateDialog {...common} onRotated={(rotated) => open({ kind: 'secret', rotated })} />
      );
    case 'secret':
      return <SecretDialog {...common} endpoint={dialog.rotated} />;
    case 'replay':
      return <ReplayDialog {...common} />;
    case 'recover':
      return <RecoverDialog {...common} request={dialog} />;
    default:
      return <ConfirmStep {...common} step={dialog.kind} />;
  }
}
