// @ts-check
// Counts the tokens of the tool results on standard input, as TOON and as compact JSON of the same data.
// The format's reference library decodes each, strictly, so a malformed list stops the run.
import { readFileSync } from "node:fs";
import { decode } from "@toon-format/toon";
import { countTokens as cl100k } from "gpt-tokenizer/encoding/cl100k_base";
import { countTokens as o200k } from "gpt-tokenizer/encoding/o200k_base";

/** @type {{tool: string, text: string}[]} */
const results = JSON.parse(readFileSync(0, "utf8"));

/**
 * Leaves out the sentences around a result's data, which would be the same in either format.
 * @param {string} text
 * @returns {string}
 */
function dataOf(text) {
  const isData = /^( |[a-z_]+(\[\d+\].*)?:)/;
  return text.split("\n").filter((line) => isData.test(line)).join("\n");
}

/**
 * @param {number} toon
 * @param {number} json
 * @returns {string}
 */
function saving(toon, json) {
  return `${(100 * (1 - toon / json)).toFixed(1)}%`;
}

for (const [name, count] of Object.entries({ o200k_base: o200k, cl100k_base: cl100k })) {
  const total = { json: 0, toon: 0 };
  console.log(`\n| Tool (${name}) | JSON | TOON | Saved |\n|---|--:|--:|--:|`);
  for (const { tool, text } of results) {
    const data = dataOf(text);
    if (data === "") throw new Error(`${tool} returned no data: ${text}`);
    const json = count(JSON.stringify(decode(data, { strict: true })));
    const toon = count(data);
    total.json += json;
    total.toon += toon;
    console.log(`| \`${tool.replace("chainguard_", "")}\` | ${json} | ${toon} | ${saving(toon, json)} |`);
  }
  console.log(`| all | ${total.json} | ${total.toon} | ${saving(total.toon, total.json)} |`);
}
