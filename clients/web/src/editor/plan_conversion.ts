/** Plan encoding, saving and upload. Files and the wire use inches; the page uses table units. */

import type {
  ClientRequest,
  Connection,
  ResponseOfType,
  ServerResponse,
} from "../protocol/connection.ts";
import { saveFile, uploadFile } from "../protocol/file_transfer.ts";
import {
  INCH,
  type MapUpload,
  type PlannedPiece,
  type Point,
  type Scale,
  type TablePlan,
  type TableValidationResult,
} from "../protocol/messages.ts";

/** The result of validating a plan, with its terrain as the server's normalization repairs it. */
export interface PlanValidation extends TableValidationResult {
  repairedTerrain?: PlannedPiece[];
}

export const EMPTY_IMAGE = new Uint8Array();

export const EMPTY_PLAN: TablePlan = {
  skirmish_table: 1,
  name: "",
  width: 36 * INCH,
  height: 36 * INCH,
  terrain: [],
  zones: null,
  loot: null,
  creatures: [],
  goal: 0,
  picture: EMPTY_IMAGE,
  picture_corners: undefined,
};

/** Return a copy of `plan` with `transformPoint` applied to every position on the table. */
export function transformPlanPoints(
  plan: TablePlan,
  transformPoint: (point: Point) => Point,
): TablePlan {
  const { terrain, zones, loot, creatures, picture_corners: corners } = plan;
  return {
    ...plan,
    terrain: terrain.map((piece) => ({ ...piece, outline: piece.outline.map(transformPoint) })),
    zones: zones?.map((zone) => {
      const [west, north] = transformPoint([zone.west, zone.north]);
      const [east, south] = transformPoint([zone.east, zone.south]);
      return { west, north, east, south };
    }) ?? null,
    loot: loot?.map((token) => ({ ...token, at: transformPoint(token.at) })) ?? null,
    creatures: creatures.map((creature) => ({ ...creature, at: transformPoint(creature.at) })),
    picture_corners: corners && [transformPoint(corners[0]), transformPoint(corners[1])],
  };
}

/** Return a copy of `plan` with `convertLength` applied to every coordinate and length. */
export function convertPlanLengths(
  plan: TablePlan,
  convertLength: (length: number) => number,
): TablePlan {
  return {
    ...transformPlanPoints(plan, ([x, y]) => [convertLength(x), convertLength(y)]),
    width: convertLength(plan.width),
    height: convertLength(plan.height),
  };
}

/** Return the corners of the image, which default to the table's, or undefined without an image. */
export function getImageCorners(plan: TablePlan): TablePlan["picture_corners"] {
  if (!plan.picture.length) return undefined;
  return plan.picture_corners ?? [[0, 0], [plan.width, plan.height]];
}

/** Return text that is equal for equal plans. It represents the image by its length alone. */
export function computePlanSignature(plan: TablePlan): string {
  return JSON.stringify({ ...plan, picture: plan.picture.length });
}

/** Convert `plan` from inches to table units. */
export function decodePlan(plan: TablePlan): TablePlan {
  return convertPlanLengths(plan, (inches) => Math.round(inches * INCH));
}

function encodePlanFile(plan: TablePlan): Blob {
  const imageBase64 = btoa(Array.from(plan.picture, (byte) => String.fromCharCode(byte)).join(""));
  const json = JSON.stringify({
    ...convertPlanLengths(plan, (length) => length / INCH),
    picture: imageBase64,
  });
  return new Blob([json]);
}

export function savePlan(plan: TablePlan): void {
  // Earlier versions named an imported `yard.table.json` "yard.table".
  const stem = plan.name.trim().replace(/(\.table)+$/, "") || "unnamed";
  saveFile([encodePlanFile(plan)], `${stem}.table.json`, "application/json");
}

/**
 * Upload `plan` as a table file, then send the request that `buildRequest` returns for it.
 *
 * The upload is strict: the user can redraw a draft, so the server must not remove its faults.
 */
export function uploadPlan<TType extends ServerResponse["type"]>(
  connection: Connection,
  plan: TablePlan,
  buildRequest: (map: MapUpload) => ClientRequest,
  responseType: TType,
  pendingLabel = "",
): Promise<ResponseOfType<TType>> {
  const file = encodePlanFile(plan);
  return uploadFile(
    connection,
    file,
    buildRequest({ size: file.size, strict: true }),
    responseType,
    undefined,
    pendingLabel,
  );
}

export async function importMapFile(
  connection: Connection,
  file: File,
  scale: Scale,
  onProgress: (fraction: number) => void,
): Promise<{ plan: TablePlan; remarks: string[] }> {
  const map = { size: file.size, name: file.name, scale };
  const response = await uploadFile(
    connection,
    file,
    { type: "ReadMap", map },
    "MapRead",
    onProgress,
    "Map",
  );
  return { plan: decodePlan(response.plan), remarks: response.survey.import_remarks };
}

export async function fetchPlanValidation(
  connection: Connection,
  plan: TablePlan,
  seatCount: number,
): Promise<PlanValidation> {
  const { plan: repairedPlan, survey: validation } = await uploadPlanWithoutImage(
    connection,
    plan,
    (map) => ({ type: "ReadMap", map, seats: seatCount }),
  );
  const { terrain, zones, loot } = decodePlan({
    ...repairedPlan,
    zones: validation.zones,
    loot: validation.loot,
  });
  return { ...validation, zones: zones!, loot: loot!, repairedTerrain: terrain };
}

/** Return the terrain of `plan` with each window as an open door, and remarks on any repairs. */
export async function fetchTerrainWithDoors(
  connection: Connection,
  plan: TablePlan,
): Promise<{ terrain: PlannedPiece[]; remarks: string[] }> {
  const response = await uploadPlanWithoutImage(
    connection,
    plan,
    (map) => ({ type: "ReadMap", map: { ...map, windows_as_doors: true } }),
  );
  return { terrain: decodePlan(response.plan).terrain, remarks: response.survey.import_remarks };
}

/** Omit the image from the upload, since neither normalization nor validation reads it. */
function uploadPlanWithoutImage(
  connection: Connection,
  plan: TablePlan,
  buildRequest: (map: MapUpload) => ClientRequest,
): Promise<ResponseOfType<"MapRead">> {
  return uploadPlan(connection, { ...plan, picture: EMPTY_IMAGE }, buildRequest, "MapRead");
}
