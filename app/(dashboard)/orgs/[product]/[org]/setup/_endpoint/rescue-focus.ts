/**
 * Call it on closing a dialog. If the button that opened it is gone, as Resume is after resuming,
 * the focus goes to the endpoint's card instead of to the top of the page.
 */
export function rescueFocus(endpointId: string): void {
  requestAnimationFrame(() => {
    if (document.activeElement === document.body) document.getElementById(endpointId)?.focus();
  });
}
