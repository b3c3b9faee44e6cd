/** What a cut would remove and settle, and the form that confirms exactly that. */

import type { ComponentChildren } from "preact";
import { Checkbox } from "../components/fields.tsx";
import { QueryError } from "../components/query_error.tsx";
import { useQueryResult } from "../components/use_query.ts";
import { ReasonForm } from "../dialogs/reason_form.tsx";
import type { CutPreview, GetCutPreview } from "../protocol/messages.ts";
import type { QueryResult } from "../protocol/query.ts";
import { useMatch } from "../store/context.ts";
import { formatCount } from "../text/format.ts";

type Cut = Omit<GetCutPreview, "type" | "id">;
type CutPreviewResult = QueryResult<unknown, CutPreview> | null;

/** Return the server's preview of `cut`, fetched again whenever the match moves on. */
export function useCutPreview(cut: Cut): CutPreviewResult {
  const { connection, replica } = useMatch();
  const { disputes, takeback_rev: takebackRev } = replica.room.value;
  return useQueryResult(
    () => connection.sendRequest({ type: "GetCutPreview", ...cut }, "CutPreview"),
    [JSON.stringify([cut, disputes]), replica.epoch.value, replica.seq.value, takebackRev],
  );
}

export function CutPreviewView({ result }: { result: CutPreviewResult }) {
  if (!result) return <p class="hint" role="status">Working out what this cuts…</p>;
  if (result.refusal) return <QueryError failure={result} />;
  const { dice } = result.response;
  return (
    <>
      <CutSteps preview={result.response} />
      {dice && <p class="cut-dice" role="status" aria-label="Dice">{dice}</p>}
    </>
  );
}

function CutSteps({ preview }: { preview: CutPreview }) {
  const { step_count: stepCount, steps, rulings, disputes } = preview;
  return (
    <section class="cut-preview" aria-label="What this cuts" tabIndex={0}>
      <CutHeadline preview={preview} />
      <ul>
        {rulings.map((text, index) => <CutItem key={index} tag="Ruling">{text}</CutItem>)}
        {disputes.map((text) => <CutItem key={text} tag="Dispute">{text}</CutItem>)}
        {steps.map(({ rev, seq, text, ruling }) => (
          <CutItem key={`step ${rev}`} tag={ruling ? "Ruling" : undefined}>
            <span class="hint">{seq}.</span> {text}
          </CutItem>
        ))}
        {stepCount > steps.length && <li>{formatCount(stepCount - steps.length, "more step")}.</li>}
      </ul>
    </section>
  );
}

function CutHeadline({ preview }: { preview: CutPreview }) {
  const { step_count: stepCount, damaged_event_count: damagedEventCount } = preview;
  return (
    <p>
      <b>
        This takes back {stepCount ? formatCount(stepCount, "step") : "no steps"}
        {damagedEventCount > 0 && ` and ${formatCount(damagedEventCount, "damaged event")}`}
        {preview.needs_gm && ", and undoes what the GM has ruled"}.
      </b>{" "}
      {stepCount > 0 && !damagedEventCount && "Nothing is lost: it is kept as a branch."}
    </p>
  );
}

function CutItem({ tag, children }: { tag?: string; children: ComponentChildren }) {
  return (
    <li>
      {tag && <span class="tag is-disputed">{tag}</span>} <bdi>{children}</bdi>
    </li>
  );
}

interface CutFormProps {
  cut: Cut;
  submitLabel: string;
  isDestructive?: boolean;
  /** Sets `cut.fresh_dice`. The form offers that choice only if it makes a difference. */
  onFreshDiceChange?(shouldUseFreshDice: boolean): void;
  /** As `ReasonForm`'s. `preview` is the token of the preview on screen, to send in the write. */
  onSubmit(reason: string, preview: string): Promise<unknown>;
  children?: ComponentChildren;
}

/** A `ReasonForm` that can be submitted only once it shows the preview of `cut`. */
export function CutForm(
  { cut, onFreshDiceChange, onSubmit, children, ...formProps }: CutFormProps,
) {
  const result = useCutPreview(cut), preview = result?.response;
  return (
    <ReasonForm
      {...formProps}
      isDisabled={!preview}
      onSubmit={async (reason) => !!preview && await onSubmit(reason, preview.token)}
    >
      {children}
      <CutPreviewView result={result} />
      {preview?.can_choose_dice && onFreshDiceChange && (
        <Checkbox label="Fresh dice" value={!!cut.fresh_dice} onChange={onFreshDiceChange} />
      )}
      {cut.kind === "takeback" && preview && (
        <p>
          {preview.needs_gm
            ? "It cuts a ruling, so the GM must agree, as well as every other player."
            : "Every other player must agree."}
        </p>
      )}
    </ReasonForm>
  );
}
