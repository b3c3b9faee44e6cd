/** Selects whose choice has an effect, and so must not act on each key that browses the options. */

import { useId } from "preact/hooks";
import { Button } from "./button.tsx";
import type { FieldProps, Option } from "./fields.tsx";
import { useConfirmedChoice } from "./use_confirmed_choice.ts";

/** A `Select` that reports a keyboard choice only on Enter, or when it loses focus. */
export function ConfirmedSelect<T>(
  { label, value, onChange, options }: FieldProps<T> & { options: Option<T>[] },
) {
  const id = useId(), selectedIndex = options.findIndex((option) => option.value === value);
  const { pendingValue, confirmPendingValue, listeners } = useConfirmedChoice((index) => {
    if (Number(index) !== selectedIndex) onChange(options[Number(index)].value);
  });
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        value={pendingValue ?? selectedIndex}
        onBlur={confirmPendingValue}
        {...listeners}
      >
        {options.map(({ name }, index) => <option key={index} value={index}>{name}</option>)}
      </select>
    </div>
  );
}

interface ActionSelectProps {
  label: string;
  /** The text of the button that confirms a keyboard choice. */
  confirmLabel: string;
  groups: Record<string, [value: string, text: string][]>;
  onConfirm(value: string): void;
}

/** A menu of actions: it passes the confirmed value to `onConfirm`, then shows `label` again. */
export function ActionSelect({ label, confirmLabel, groups, onConfirm }: ActionSelectProps) {
  const id = useId();
  const { pendingValue, confirmPendingValue, listeners } = useConfirmedChoice(onConfirm);

  function handleConfirmClick() {
    document.getElementById(id)?.focus();
    confirmPendingValue();
  }

  return (
    <div class="field action-select">
      <select id={id} aria-label={label} value={pendingValue ?? ""} {...listeners}>
        <option value="" hidden>{label}…</option>
        {Object.entries(groups).map(([groupLabel, options]) =>
          options.length > 0 && (
            <optgroup key={groupLabel} label={groupLabel}>
              {options.map(([value, text]) => <option key={value} value={value}>{text}</option>)}
            </optgroup>
          )
        )}
      </select>
      {pendingValue !== null && <Button onClick={handleConfirmClick}>{confirmLabel}</Button>}
    </div>
  );
}
