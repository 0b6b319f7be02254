// @ts-check
// Prints how the official library starts an unpacked bundle's server, given the person's settings.
const { readFileSync } = require("node:fs");
const { join, sep } = require("node:path");
const { pathToFileURL } = require("node:url");

/** @returns {Promise<void>} */
async function main() {
  const [library, extensionPath, settings] = process.argv.slice(2);
  const { getMcpConfigForManifest } = await import(pathToFileURL(library).href);
  const manifest = JSON.parse(readFileSync(join(extensionPath, "manifest.json"), "utf8"));
  const entry = await getMcpConfigForManifest({ manifest, extensionPath, systemDirs: {}, userConfig: JSON.parse(settings), pathSeparator: sep });
  console.log(JSON.stringify(entry));
}

main();
