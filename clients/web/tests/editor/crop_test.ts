/** Tests of cropping a table plan. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { cropPlan } from "../../src/editor/crop.ts";
import { EMPTY_PLAN } from "../../src/editor/plan_conversion.ts";
import { buildRectangle } from "../../src/editor/shapes.ts";
import { INCH, type Point, type TablePlan } from "../../src/protocol/messages.ts";

const makePoint = (x: number, y: number): Point => [x * INCH, y * INCH];

function makePiece(name: string, outline: Point[]) {
  const thin = outline.length === 2;
  return { kind: "wall" as const, name, outline, thin, firm: false, open: false };
}

function cropToCenter(fields: Partial<TablePlan>): TablePlan {
  return cropPlan({ ...EMPTY_PLAN, ...fields }, makePoint(30, 30), makePoint(10, 10));
}

test("cropPlan keeps only the terrain that reaches the new table", () => {
  const { terrain } = cropToCenter({
    terrain: [
      makePiece("crossing", [makePoint(0, 20), makePoint(36, 20)]),
      makePiece("beside", [makePoint(5, 0), makePoint(5, 36)]),
      makePiece("past a corner", [makePoint(0, 15), makePoint(15, 0)]),
      makePiece("surrounding", buildRectangle(makePoint(1, 1), makePoint(35, 35))),
    ],
  });
  assert.deepEqual(terrain.map(({ name }) => name), ["crossing", "surrounding"]);
  assert.deepEqual(terrain[0].outline, [makePoint(-10, 10), makePoint(26, 10)]);
});

test("cropPlan removes markers off the table, and resets zones that no longer fit", () => {
  const { loot, creatures, zones } = cropToCenter({
    loot: [{ kind: "data", at: makePoint(12, 12) }, { kind: "data", at: makePoint(2, 12) }],
    creatures: [{ kind: "skitter", at: makePoint(33, 12), round: 0 }],
    zones: [{ west: 0, north: 0, east: 36 * INCH, south: 3 * INCH }],
  });
  assert.deepEqual([loot, creatures, zones], [[{ kind: "data", at: makePoint(2, 2) }], [], null]);
});

test("cropPlan enlarges a small area to the minimum size, within the old table", () => {
  const planWithImage = { ...EMPTY_PLAN, picture: new Uint8Array(1) };
  const plan = cropPlan(planWithImage, makePoint(34, 1), makePoint(36, 2));
  assert.deepEqual([plan.width, plan.height], makePoint(6, 6));
  assert.deepEqual(plan.picture_corners, [makePoint(-30, -1), makePoint(6, 35)]);
});
