// @ts-check
// Connects the official client to a server, then answers one line of JSON for each line that it reads.
const { createInterface } = require("node:readline");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ElicitRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

/** @typedef {{command: string, args: string[], env: Record<string, string>}} Entry */
/** @typedef {{name: string, arguments: Record<string, unknown>, approves: boolean}} Call */

/** @returns {Promise<void>} */
async function main() {
  /** @type {{entry: Entry, elicits: boolean}} */
  const { entry, elicits } = JSON.parse(process.argv[2]);
  const client = new Client({ name: "desktop-test", version: "1" }, { capabilities: elicits ? { elicitation: { form: {} } } : {} });
  /** @type {string[]} */
  const questions = [];
  let approves = false;
  if (elicits) {
    client.setRequestHandler(ElicitRequestSchema, (request) => {
      questions.push(request.params.message);
      return approves ? { action: "accept", content: { approve: true } } : { action: "decline" };
    });
  }
  await client.connect(new StdioClientTransport(entry));
  console.log(JSON.stringify({ instructions: client.getInstructions(), ...(await client.listTools()) }));
  for await (const line of createInterface({ input: process.stdin })) {
    /** @type {Call} */
    const call = JSON.parse(line);
    approves = call.approves;
    const result = await client.callTool({ name: call.name, arguments: call.arguments }, undefined, { timeout: 300_000 });
    console.log(JSON.stringify({ ...result, questions: questions.splice(0) }));
  }
  await client.close();
}

main();
