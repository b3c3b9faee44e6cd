/** Tests of the draft store. Each store stands for a tab, and they share an in-memory IndexedDB. */

import "fake-indexeddb/auto";
import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { DraftStore } from "../../src/drafts/draft_store.ts";
import { stubGlobal, stubStorage } from "../support/globals.ts";
import { waitUntil } from "../support/wait.ts";

interface Note {
  name: string;
  text: string;
  picture?: Uint8Array;
}

const BLANK_NOTE: Note = { name: "", text: "" };
const LEGACY_KEY = "legacy";

/** Return a function that opens a tab on drafts that are private to the test. */
function createBrowser(context: TestContext) {
  const storages = [stubStorage("sessionStorage"), stubStorage("localStorage")];
  context.after(() => storages.forEach((storage) => storage[Symbol.dispose]()));
  return async function openTab() {
    const drafts = new DraftStore({
      kind: context.name,
      blankValue: BLANK_NOTE,
      maxNameLength: 20,
      legacyStorageKey: LEGACY_KEY,
    });
    context.after(() => drafts.close());
    await drafts.loadDrafts();
    return drafts;
  };
}

function listNames(drafts: DraftStore<Note>): string[] {
  return drafts.summaries.value.map(({ name }) => name).sort();
}

function waitUntilSaved(drafts: DraftStore<Note>): Promise<boolean> {
  return waitUntil(() => !drafts.hasUnsavedChanges.value);
}

test("value and history survive a reload, and grouped edits undo together", async (context) => {
  const openTab = createBrowser(context), tab = await openTab();
  assert.deepEqual(listNames(tab), []);
  tab.updateValue({ picture: new Uint8Array(4_000_000) });
  for (const text of ["a", "ab", "abc"]) tab.updateValue({ text }, "typing");
  await waitUntilSaved(tab);

  const reloadedTab = await openTab(), { picture, text } = reloadedTab.value.value;
  assert.deepEqual([text, picture?.length], ["abc", 4_000_000]);
  await reloadedTab.undoEdit();
  assert.equal(reloadedTab.value.value.text, "");
  assert.equal(reloadedTab.value.value.picture, picture, "the history must share one picture");
  await reloadedTab.redoEdit();
  assert.equal(reloadedTab.value.value.text, "abc");
  await waitUntilSaved(reloadedTab);
});

test("starting a draft keeps the previous one, and undo returns to it", async (context) => {
  const openTab = createBrowser(context), tab = await openTab();
  tab.updateValue({ name: "first" });
  await tab.startDraft({ name: "second", text: "" });
  await tab.startDraft({ name: "third", text: "" });
  await waitUntilSaved(tab);

  const reloadedTab = await openTab(), visitedNames = [];
  for (const method of ["undoEdit", "undoEdit", "redoEdit", "redoEdit"] as const) {
    await reloadedTab[method]();
    visitedNames.push(reloadedTab.value.value.name);
  }
  assert.deepEqual(visitedNames, ["second", "first", "second", "third"]);
  assert.deepEqual(listNames(reloadedTab), ["first", "second", "third"]);
  await waitUntilSaved(reloadedTab);
});

test("duplicate, rename and delete can be undone and redone", async (context) => {
  const openTab = createBrowser(context), tab = await openTab();
  tab.updateValue({ name: "first", text: "kept" });
  await tab.duplicateDraft(tab.draftId.value);
  await tab.renameDraft(tab.draftId.value, "second");
  await tab.undoEdit();
  assert.deepEqual(listNames(tab), ["first", "first (copy)"]);
  await tab.redoEdit();

  await tab.deleteDraft(tab.draftId.value);
  assert.deepEqual(listNames(await openTab()), ["first"]);
  await tab.undoEdit();
  assert.deepEqual(tab.value.value, { name: "second", text: "kept" });
  await waitUntilSaved(tab);
  assert.deepEqual(listNames(await openTab()), ["first", "second"]);
  await tab.redoEdit();
  assert.deepEqual(listNames(await openTab()), ["first"]);
});

test("tabs on one draft follow each other, and simultaneous edits are both kept", async (context) => {
  const openTab = createBrowser(context), firstTab = await openTab();
  firstTab.updateValue({ name: "shared" });
  await waitUntilSaved(firstTab);
  const secondTab = await openTab();
  secondTab.updateValue({ text: "from the second tab" });
  await waitUntil(() => firstTab.value.value.text === "from the second tab");
  assert.deepEqual(listNames(firstTab), ["shared"]);

  firstTab.updateValue({ name: "left" });
  secondTab.updateValue({ name: "right" });
  await waitUntil(() =>
    [firstTab, secondTab].every((tab) => listNames(tab).join() === "left,right")
  );
  assert.deepEqual([firstTab.value.value.name, secondTab.value.value.name], ["left", "right"]);
});

test("draft that another tab deletes stays open, and an edit stores it again", async (context) => {
  const openTab = createBrowser(context), firstTab = await openTab();
  firstTab.updateValue({ name: "shared" });
  await waitUntilSaved(firstTab);
  const secondTab = await openTab();
  await secondTab.deleteDraft(secondTab.draftId.value);
  await waitUntil(() => listNames(firstTab).length === 0);
  firstTab.updateValue({ text: "still here" });
  await waitUntil(() => listNames(secondTab).join() === "shared");
});

test("without storage, drafts stay in memory and the legacy value is not removed", async (context) => {
  const openTab = createBrowser(context);
  localStorage.setItem(LEGACY_KEY, JSON.stringify({ name: "old", text: "kept" }));
  {
    using _database = stubGlobal("indexedDB", { value: undefined });
    const tab = await openTab();
    await tab.startDraft({ name: "new", text: "" });
    await tab.undoEdit();
    assert.equal(tab.storageFailure.value, "unavailable");
    assert.deepEqual([tab.value.value.text, listNames(tab)], ["kept", ["new", "old"]]);
    tab.close();
  }
  assert.equal((await openTab()).value.value.text, "kept");
  assert.equal(localStorage.getItem(LEGACY_KEY), null);
  assert.deepEqual(listNames(await openTab()), ["old"]);
});
