/** The viewer's own link, which the address bar does not show, and a way to forget it. */

import { useSignal } from "@preact/signals";
import { buildLink } from "../protocol/links.ts";
import { forgetToken } from "../protocol/saved_tokens.ts";
import { Button } from "./button.tsx";
import { ConfirmDialog } from "./dialog.tsx";
import { CopyField } from "./invite_links.tsx";

export function OwnLink({ token }: { token: string }) {
  const isRevealed = useSignal(false), isForgetDialogOpen = useSignal(false);

  function forgetLink() {
    forgetToken(token);
    location.replace(location.pathname);
  }

  return (
    <>
      <p class="hint">
        This browser remembers your link, so a bookmark works here. On another device you need the
        link itself.
      </p>
      {isRevealed.value && <CopyField label="Your link" text={buildLink(token)} />}
      <div class="row">
        <Button onClick={() => isRevealed.value = !isRevealed.value}>
          {isRevealed.value ? "Hide my link" : "Show my link"}
        </Button>
        <Button onClick={() => isForgetDialogOpen.value = true}>Forget my link</Button>
      </div>
      {isForgetDialogOpen.value && (
        <ConfirmDialog
          title="Forget your link in this browser?"
          confirmLabel="Forget"
          onClose={() => isForgetDialogOpen.value = false}
          onConfirm={forgetLink}
        >
          <p>The link still works, and you will need it to come back.</p>
        </ConfirmDialog>
      )}
    </>
  );
}
