/** Renders a table plan as SVG content, in the style of a match's table. */

import { useEffect, useMemo } from "preact/hooks";
import { CREATURES, SEATS, type TablePlan } from "../protocol/messages.ts";
import { LootMarker } from "../table/loot_marker.tsx";
import { ZoneRectangle } from "../table/pieces.tsx";
import { Scenery, Terrain } from "../table/terrain.tsx";
import { TOKEN_SCALE } from "../table/token.tsx";
import { capitalizeText } from "../text/format.ts";

export function PlanView({ plan }: { plan: TablePlan }) {
  const { width, height, terrain, picture_corners = null } = plan;
  const table = useMemo(() => {
    const staticTerrain = terrain.filter(({ kind }) => kind !== "door");
    return { name: "", width, height, terrain: staticTerrain, picture: "", picture_corners };
  }, [width, height, terrain, picture_corners]);
  const imageUrl = useObjectUrl(plan.picture);
  return (
    <>
      <Scenery table={table} imageUrl={imageUrl} />
      <g class="deployment-zones" data-open="true">
        {plan.zones?.map((zone, index) => (
          <ZoneRectangle key={index} seat={SEATS[index]} zone={zone} />
        ))}
      </g>
      {terrain.map((piece, index) =>
        piece.kind === "door" && <Terrain key={index} piece={piece} isOpen={piece.open} />
      )}
      {plan.loot?.map(({ kind, at }, index) => (
        <g key={index} transform={`translate(${at}) ${TOKEN_SCALE}`}>
          <LootMarker kind={kind} locked />
        </g>
      ))}
      {plan.creatures.map(({ kind, at, round }, index) => (
        <g
          key={index}
          class="creature-spawn"
          data-side={CREATURES}
          transform={`translate(${at}) ${TOKEN_SCALE}`}
        >
          <title>{`${capitalizeText(kind)}${round ? `, after round ${round}` : ""}`}</title>
          <circle r="11" data-reinforcement={round > 0} />
          <text>{capitalizeText(kind).slice(0, 2)}</text>
        </g>
      ))}
    </>
  );
}

/** Return an object URL for `imageBytes`. The server stores a plan's image only for a match. */
function useObjectUrl(imageBytes: Uint8Array): string | undefined {
  const url = useMemo(() => {
    const blob = new Blob([imageBytes.slice()], { type: "image/webp" });
    return blob.size ? URL.createObjectURL(blob) : undefined;
  }, [imageBytes]);
  useEffect(() => () => url && URL.revokeObjectURL(url), [url]);
  return url;
}
