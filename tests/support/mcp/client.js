// client.js NEGOTIATION PROGRAM ARGUMENT...
// Connects the official MCP client to the program, makes the calls that stdin lists as [tool, arguments], and
// prints what it saw. NEGOTIATION is "legacy" for the initialize handshake, or a revision to insist on.
'use strict';
const fs = require('node:fs');
const {Client} = require('@modelcontextprotocol/client');
const {StdioClientTransport} = require('@modelcontextprotocol/client/stdio');

async function main([negotiation, command, ...args]) {
  const mode = negotiation === 'legacy' ? negotiation : {pin: negotiation};
  const client = new Client({name: 'drudge-test', version: '1'}, {versionNegotiation: {mode}});
  await client.connect(new StdioClientTransport({command, args, env: process.env}));
  const {tools} = await client.listTools();
  const seen = {
    revision: client.getNegotiatedProtocolVersion(),
    tools: Object.fromEntries(tools.map((tool) => [tool.name, tool])),
    results: [],
    progress: [],
  };
  const options = {timeout: 120000, onprogress: ({message}) => seen.progress.push(message)};
  for (const [name, given] of JSON.parse(fs.readFileSync(0, 'utf8'))) {
    seen.results.push(await client.callTool({name, arguments: given}, options));
  }
  await client.close();
  console.log(JSON.stringify(seen));
}

main(process.argv.slice(2));
