/** Renders the table's ground, static terrain, dynamic features and terrain legend. */

import { useMemo } from "preact/hooks";
import {
  type Feature,
  INCH,
  type Piece,
  type Table,
  type TerrainKind,
} from "../protocol/messages.ts";
import { computeOutlineCentre } from "../store/command_targets.ts";
import { useUi } from "../store/context.ts";
import { capitalizeText } from "../text/format.ts";
import { formatPolygonPath, formatPolylinePath } from "./geometry.ts";
import { DustPatches, Textures } from "./textures.tsx";

/** The fields of `Piece` that rendering needs. The editor's `PlannedPiece` also has them. */
type TerrainShape = Omit<Piece, "give">;

const GRID_SPACING = 6 * INCH;
/** Painting a texture and a shadow on more wall lines than this makes the view lag. */
const MAX_TEXTURED_LINES = 300;
const FRAME_WIDTH = 0.45 * INCH;

/** The key order is the draw order, from bottom to top. */
export const TERRAIN_LABELS: Record<TerrainKind, string> = {
  rough: "Rough ground",
  soft: "Soft cover",
  solid: "Low and solid",
  barrier: "Barrier",
  window: "Window",
  wall: "Wall",
  door: "Shut door",
  screen: "Smoke or screen",
};
const OPEN_DOOR_LABEL = "Open door";
const TERRAIN_DRAW_ORDER = Object.keys(TERRAIN_LABELS);

interface SceneryProps {
  table: Omit<Table, "terrain"> & { terrain: TerrainShape[] };
  /** Overrides the URL of `table.picture`, for an image that is not stored on the server. */
  imageUrl?: string;
}

export function Scenery(
  { table, imageUrl = table.picture && `${table.picture}.webp` }: SceneryProps,
) {
  const { width, height } = table;
  const listGridOffsets = (length: number) =>
    Array.from(
      { length: Math.ceil(length / GRID_SPACING) - 1 },
      (_, index) => (index + 1) * GRID_SPACING,
    );
  const gridLines = [
    ...listGridOffsets(width).map((x) => `M${x} 0V${height}`),
    ...listGridOffsets(height).map((y) => `M0 ${y}H${width}`),
  ];
  const terrainElements = useMemo(() => renderTerrain(table.terrain), [table.terrain]);
  return (
    <g class="terrain-layer" data-has-image={!!imageUrl} aria-hidden="true">
      <Textures />
      <rect
        class="table-border"
        x={-FRAME_WIDTH}
        y={-FRAME_WIDTH}
        width={width + 2 * FRAME_WIDTH}
        height={height + 2 * FRAME_WIDTH}
        rx={FRAME_WIDTH}
      />
      <rect class="table-ground" width={width} height={height} />
      {imageUrl ? <BackgroundImage table={table} url={imageUrl} /> : (
        <>
          <DustPatches width={width} height={height} />
          <path class="table-grid" d={gridLines.join("")} />
        </>
      )}
      {terrainElements}
    </g>
  );
}

/** The nested `<svg>` clips the image to the table. */
function BackgroundImage({ table, url }: { table: SceneryProps["table"]; url: string }) {
  const { width, height } = table;
  const [[west, north], [east, south]] = table.picture_corners ?? [[0, 0], [width, height]];
  return (
    <svg width={width} height={height} overflow="hidden">
      <image
        href={url}
        x={west}
        y={north}
        width={east - west}
        height={south - north}
        preserveAspectRatio="none"
      />
    </svg>
  );
}

/** Batch thin pieces with the same kind and name into one path, since a map may have thousands. */
function renderTerrain(terrain: TerrainShape[]) {
  const sortedPieces = terrain.toSorted((a, b) =>
    TERRAIN_DRAW_ORDER.indexOf(a.kind) - TERRAIN_DRAW_ORDER.indexOf(b.kind)
  );
  const batches = new Map<string | number, TerrainShape[]>();
  sortedPieces.forEach((piece, index) => {
    const key = piece.thin ? `${piece.kind} ${piece.name}` : index;
    if (batches.has(key)) batches.get(key)!.push(piece);
    else batches.set(key, [piece]);
  });
  return [...batches].map(([key, [piece, ...batchedPieces]]) => (
    <Terrain key={key} piece={piece} batchedPieces={batchedPieces} />
  ));
}

export function Features({ features }: { features: Record<string, Feature> }) {
  return (
    <g class="features">
      {Object.entries(features).map(([name, { piece, open }]) => (
        <g
          key={name}
          role="img"
          aria-label={piece.kind === "door" ? `${name}, ${open ? "open" : "shut"}` : name}
        >
          <Terrain piece={{ ...piece, name }} isOpen={open} />
          {piece.kind === "door"
            ? <DoorNumber name={name} piece={piece} />
            : (
              <g transform={`translate(${piece.outline[0]})`}>
                <text class="caption" y="-10">{name}</text>
              </g>
            )}
        </g>
      ))}
    </g>
  );
}

/** The number in a door's `name`, shown at every zoom level because action labels refer to it. */
function DoorNumber({ name, piece }: { name: string; piece: Piece }) {
  return (
    <g transform={`translate(${computeOutlineCentre(piece.outline)})`}>
      <text class="door-number">{name.replace(piece.name, "").trim()}</text>
    </g>
  );
}

interface TerrainProps {
  piece: TerrainShape;
  /** Other thin pieces to draw in the same path as `piece`. */
  batchedPieces?: TerrainShape[];
  isOpen?: boolean;
}

export function Terrain({ piece, batchedPieces, isOpen = false }: TerrainProps) {
  const { kind, name, outline, thin } = piece;
  return (
    <g class={thin ? "thin-terrain" : "terrain"} data-kind={kind} data-open={isOpen}>
      <title>
        {`${capitalizeText(name || kind)}: ${
          (isOpen ? OPEN_DOOR_LABEL : TERRAIN_LABELS[kind]).toLowerCase()
        }`}
      </title>
      {thin ? <ThinTerrain piece={piece} batchedPieces={batchedPieces} /> : (
        <>
          <path class="shadow" d={formatPolygonPath(outline)} />
          <path class="terrain-fill" d={formatPolygonPath(outline)} fill={`url(#${kind})`} />
        </>
      )}
    </g>
  );
}

/** A piece whose outline is a polyline, not a polygon. A door also has a dot at each endpoint. */
function ThinTerrain({ piece, batchedPieces = [] }: TerrainProps) {
  const { kind, outline } = piece;
  const pathData = [piece, ...batchedPieces].map((thinPiece) =>
    formatPolylinePath(thinPiece.outline)
  ).join("");
  const isUntextured = kind === "wall" && batchedPieces.length > MAX_TEXTURED_LINES;
  return (
    <>
      {!isUntextured && <path class="shadow" d={pathData} />}
      <path class="thin-terrain-outline" d={pathData} />
      <path
        class="thin-terrain-fill"
        d={pathData}
        stroke={isUntextured ? "#77848f" : `url(#${kind})`}
      />
      {kind === "door" && (
        <path class="thin-terrain-endpoints" d={`M${outline[0]}h0M${outline.at(-1)}h0`} />
      )}
    </>
  );
}

export function TableImage({ table }: { table: Table }) {
  return (
    <svg class="table-image" viewBox={`0 0 ${table.width} ${table.height}`} aria-hidden="true">
      <Scenery table={table} />
    </svg>
  );
}

/** The swatches reference the SVG patterns of a `Scenery`, which must be on the same page. */
export function Legend({ table }: { table: Table }) {
  const features = Object.values(useUi().displayedState.value.features);
  const pieces = [...table.terrain, ...features.map(({ piece }) => piece)];
  const legendEntries = Object.entries(TERRAIN_LABELS).filter(([kind]) =>
    pieces.some((piece) => piece.kind === kind)
  );
  return (
    <ul class="legend" aria-label="Terrain">
      {legendEntries.reverse().map(([kind, label]) =>
        kind === "door" ? <DoorLegendItems key={kind} /> : (
          <li key={kind}>
            <svg class="terrain" data-kind={kind} viewBox="0 0 1000 1000" aria-hidden="true">
              <rect class="table-ground" width="1000" height="1000" />
              <rect class="terrain-fill" width="1000" height="1000" fill={`url(#${kind})`} />
            </svg>
            {label}
          </li>
        )
      )}
    </ul>
  );
}

const LEGEND_DOOR: TerrainShape = {
  kind: "door",
  name: "",
  outline: [[250, 500], [1750, 500]],
  thin: true,
};

function DoorLegendItems() {
  return (
    <>
      {[false, true].map((isOpen) => (
        <li key={isOpen}>
          <svg class="thin-terrain" data-open={isOpen} viewBox="0 0 2000 1000" aria-hidden="true">
            <rect class="table-ground" width="2000" height="1000" />
            <ThinTerrain piece={LEGEND_DOOR} />
          </svg>
          {isOpen ? OPEN_DOOR_LABEL : TERRAIN_LABELS.door}
        </li>
      ))}
    </>
  );
}
