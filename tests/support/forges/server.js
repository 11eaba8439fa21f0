// The process behind TestForge. Each line of its input is {kind, path}, which makes a forge, or
// {forge, name, arguments}, which calls a method of that forge's proxy or of the forge itself.
'use strict';
const fs = require('node:fs');
const readline = require('node:readline');
const {scratch} = require('./common');
const {FaultyProxy} = require('./proxy');

const kinds = {gitea: './gitea', github: './github', gitlab: './gitlab', scripted: './scripted'};
const proxies = new Map();
let count = 0;

async function make({kind, path}) {
  if (!(kind in kinds)) throw new Error(`there is no forge of the kind ${kind}`);
  const id = ++count;
  const forge = await require(kinds[kind]).make(id);
  const proxy = await FaultyProxy.start(forge, path);
  proxies.set(id, proxy);
  return {id, url: proxy.url, direct: forge.origin, repository: forge.repository, tokens: forge.tokens};
}

async function call({forge, name, arguments: given}) {
  const proxy = proxies.get(forge);
  if (name === 'end') proxies.delete(forge);
  const target = name in proxy ? proxy : proxy.forge;
  if (!(name in target)) throw new Error(`this forge has no ${name}`);
  return JSON.parse(proxy.rewrite(JSON.stringify((await target[name](...given)) ?? null)));
}

async function serve() {
  for await (const line of readline.createInterface({input: process.stdin})) {
    const request = JSON.parse(line);
    const reply = await (request.kind ? make(request) : call(request)).then(
      (result) => ({result}),
      (error) => ({error: error.stack}),
    );
    process.stdout.write(`${JSON.stringify(reply)}\n`);
  }
}

process.on('exit', () => fs.rmSync(scratch, {recursive: true, force: true, maxRetries: 5}));
process.stdin.on('end', () => process.exit(0));
process.on('SIGTERM', () => process.exit(1));
serve();
