/** The banners above the table for exceptional states, such as a pause or a takeback request. */

import { Toasts } from "../components/toasts.tsx";
import { CrewApprovalBanners } from "../crews/crew_approval.tsx";
import { TakebackBanner } from "../disputes/takeback.tsx";
import { CorruptionBanner, EarlierCorruptionBanner } from "../gm/corruption_banner.tsx";
import { PauseBanner } from "../gm/pause.tsx";
import { PlacementBanner } from "../gm/position_field.tsx";
import { ActingForBanner } from "../gm/seats.tsx";
import { CutMomentBanner } from "../log/cut_moment_banner.tsx";
import { useMatch, useUi } from "../store/context.ts";
import { CommandBanner } from "./command_banner.tsx";
import { MissedCutsBanner } from "./missed_cuts_banner.tsx";

export function StatusBanners() {
  const { replica, stepLog, isGm } = useMatch(), { actingFor, placementTool } = useUi();
  const { damage, paused, takeback } = replica.room.value;
  const lastValidSeq = stepLog.lastValidSeq.value;
  return (
    <div aria-live="polite">
      <CommandBanner />
      <MissedCutsBanner />
      <CutMomentBanner />
      {damage && <CorruptionBanner corruptRange={damage} />}
      {!damage && isGm && !!lastValidSeq && <EarlierCorruptionBanner lastValidSeq={lastValidSeq} />}
      {paused !== null && <PauseBanner reason={paused} />}
      {takeback && <TakebackBanner takeback={takeback} />}
      <CrewApprovalBanners />
      {actingFor.value && <ActingForBanner {...actingFor.value} />}
      {placementTool.value && <PlacementBanner placementTool={placementTool.value} />}
      <Toasts />
    </div>
  );
}
