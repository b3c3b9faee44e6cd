/** Tests of link parsing and building. */

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  buildLink,
  getSocketUrl,
  type Link,
  parseLink,
  parsePageUrl,
} from "../../src/protocol/links.ts";
import pastedLinks from "../../../../tests/protocol/pasted_links.json" with { type: "json" };
import { stubLocation } from "../support/globals.ts";

const IDENTIFIED_MOMENT = { seq: 42, id: { rev: 17, epoch: 0 } };

const PARSE_CASES: [name: string, link: string, expected: Link][] = [
  ["reads token from full URL", "https://example.test/game/#abc", { token: "abc", moment: null }],
  ["reads seq", "#abc@42", { token: "abc", moment: { seq: 42 } }],
  ["reads step identity", "#abc-rev17-epoch0@42.", { token: "abc", moment: IDENTIFIED_MOMENT }],
  ["reads seq 0", "#abc@0", { token: "abc", moment: { seq: 0 } }],
  ["accepts percent-encoded separator", "#abc%4042", { token: "abc", moment: { seq: 42 } }],
  ["trims whitespace", "#abc@42 \n", { token: "abc", moment: { seq: 42 } }],
  ["returns empty token without fragment", "https://example.test/", { token: "", moment: null }],
  ["ignores empty seq", "#abc@", { token: "abc", moment: null }],
  ["ignores negative seq", "#abc@-1", { token: "abc", moment: null }],
  ["ignores non-integer seq", "#abc@1e3", { token: "abc", moment: null }],
  ["ignores seq of over 15 digits", `#abc@${"9".repeat(16)}`, { token: "abc", moment: null }],
];

for (const [name, link, expected] of PARSE_CASES) {
  test(`parseLink ${name}`, () => assert.deepEqual(parseLink(link), expected));
}

for (const { name, template, seq } of pastedLinks.cases) {
  test(`parseLink reads pasted link: ${name}`, () => {
    for (const token of pastedLinks.tokens) {
      const text = template.replace("BASE", "https://example.test/game/").replace("TOKEN", token);
      assert.deepEqual(parseLink(text), { token, moment: seq === null ? null : { seq } });
      assert.equal(parsePageUrl(text), "https://example.test/game/");
    }
  });
}

for (
  const [text, expected] of [
    ["#abc", "https://example.test/"],
    ["Your link: #abc", "https://example.test/"],
    ["Link:http://other.test/#abc", "http://other.test/"],
    ["other.test/game/#abc", "https://other.test/game/"],
    ["(other:8000/#abc)", "https://other:8000/"],
    ["javascript:alert(1)#abc", "https://example.test/"],
  ]
) {
  test(`parsePageUrl of ${text} is ${expected}`, () => {
    using _location = stubLocation("https://example.test/");
    assert.equal(parsePageUrl(text), expected);
  });
}

test("buildLink replaces fragment and keeps path", () => {
  using _location = stubLocation("https://example.test/game/#old@7");
  assert.equal(buildLink("abc"), "https://example.test/game/#abc");
  assert.equal(buildLink("abc", { seq: 0 }), "https://example.test/game/#abc@0");
  assert.equal(
    buildLink("abc", IDENTIFIED_MOMENT),
    "https://example.test/game/#abc-rev17-epoch0@42",
  );
});

for (
  const [pageUrl, expected] of [
    ["http://example.test:8000/#abc", "ws://example.test:8000/ws"],
    ["https://example.test/game/#abc", "wss://example.test/game/ws"],
  ]
) {
  test(`socket URL for ${pageUrl} is ${expected}`, () => {
    using _location = stubLocation(pageUrl);
    assert.equal(getSocketUrl(), expected);
  });
}
