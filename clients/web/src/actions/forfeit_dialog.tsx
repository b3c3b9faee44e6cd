/** The dialog that confirms a command which forfeits something. */

import { ConfirmDialog } from "../components/dialog.tsx";
import { useUi } from "../store/context.ts";

export function ForfeitDialog() {
  const ui = useUi(), prompt = ui.confirmation.prompt.value;
  return prompt && (
    <ConfirmDialog
      title={`${prompt.label}?`}
      confirmLabel={prompt.label}
      isConfirmDisabled={!ui.confirmation.isPromptCurrent.value}
      onClose={() => ui.confirmation.dismissPrompt()}
      onConfirm={() => ui.sendCommand(prompt.command, prompt.label)}
    >
      <p>{prompt.forfeit}</p>
    </ConfirmDialog>
  );
}
