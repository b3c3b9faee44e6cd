/** Tests of token aliases and storage. */

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  findHostAlias,
  forgetToken,
  getAddressToken,
  getTokenAlias,
  markHostTab,
  resolveToken,
  saveAcceptedToken,
} from "../../src/protocol/saved_tokens.ts";
import { stubGlobal, stubLocation } from "../support/globals.ts";

const BLOCKED_STORAGE = {
  get() {
    throw new DOMException("Access is denied.", "SecurityError");
  },
};

test("alias omits only the signature", () => {
  const aliases = ["host.abc", "host", "m.red.abc", "m.red"].map(getTokenAlias);
  assert.deepEqual(aliases, ["host", "host", "m.red", "m.red"]);
});

test("host token is kept for the tab and the path if local storage is blocked", () => {
  using _storage = stubGlobal("localStorage", BLOCKED_STORAGE);
  using _location = stubLocation("https://example.test/game/");
  saveAcceptedToken("host.abc");
  assert.deepEqual([resolveToken("host"), findHostAlias()], ["host.abc", null]);
  markHostTab();
  assert.equal(findHostAlias(), "host");
  {
    using _otherLocation = stubLocation("https://example.test/other/");
    assert.equal(resolveToken("host"), null);
  }
  forgetToken("host.abc");
  assert.equal(findHostAlias(), null);
});

test("address keeps the token if all storage is blocked", () => {
  using _localStorage = stubGlobal("localStorage", BLOCKED_STORAGE);
  using _sessionStorage = stubGlobal("sessionStorage", BLOCKED_STORAGE);
  using _location = stubLocation("https://example.test/");
  saveAcceptedToken("m.red.abc");
  assert.equal(getAddressToken("m.red.abc"), "m.red.abc");
});
