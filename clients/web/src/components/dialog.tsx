/** Modal dialogs. */

import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./button.tsx";
import { Form } from "./fields.tsx";
import { IconButton } from "./icon.tsx";

interface DialogProps {
  title: string;
  onClose(): void;
  /** Hides the dialog without unmounting it, which preserves its form state. */
  isHidden?: boolean;
  children: ComponentChildren;
}

/** Open while it is mounted. The browser traps focus, and restores it on close. */
export function Dialog({ title, onClose, isHidden, children }: DialogProps) {
  const dialogRef = useRef<HTMLDialogElement>(null);
  const headingId = useId();
  useLayoutEffect(() => {
    const element = dialogRef.current;
    if (!isHidden) element?.showModal();
    return () => element?.close();
  }, [isHidden]);
  // Dismissing a file chooser also fires a `cancel` event, which bubbles to the dialog.
  const handleCancel = (event: Event) => event.target === dialogRef.current && onClose();
  return (
    <dialog ref={dialogRef} aria-labelledby={headingId} onCancel={handleCancel}>
      <h2 id={headingId}>{title}</h2>
      {children}
      <IconButton icon="close" label="Close" onClick={onClose} />
    </dialog>
  );
}

interface ConfirmDialogProps extends DialogProps {
  confirmLabel: string;
  isConfirmDisabled?: boolean;
  onConfirm(): void;
}

export function ConfirmDialog(
  { confirmLabel, isConfirmDisabled, onConfirm, children, ...dialogProps }: ConfirmDialogProps,
) {
  function handleConfirm() {
    dialogProps.onClose();
    onConfirm();
  }
  return (
    <Dialog {...dialogProps}>
      <Form onSubmit={handleConfirm}>
        {children}
        <div class="row justify-end">
          <Button onClick={dialogProps.onClose}>Cancel</Button>
          <Button variant="danger" isDisabled={isConfirmDisabled}>{confirmLabel}</Button>
        </div>
      </Form>
    </Dialog>
  );
}
