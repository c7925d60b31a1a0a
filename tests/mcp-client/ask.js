// Usage: node ask.js CALLS COMMAND [ARGUMENT...]
// Starts an MCP server with the official TypeScript client, and prints its tools and its answers to CALLS, a JSON list.

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [calls, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "notarius-tests", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));
const { tools } = await client.listTools();
const answers = [];
for (const call of JSON.parse(calls)) answers.push(await client.callTool(call));
await client.close();
console.log(JSON.stringify({ tools, answers }));
