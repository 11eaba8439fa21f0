// What the test forges and their proxy share.
'use strict';
const fs = require('node:fs');
const http = require('node:http');
const https = require('node:https');
const os = require('node:os');
const path = require('node:path');
const {setTimeout: sleep} = require('node:timers/promises');

const people = ['bot', 'maintainer', 'reviewer', 'outsider'];

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'drudge-forges-'));
// Gitea may run as another user, who must reach its own directory in here.
fs.chmodSync(scratch, 0o711);

async function readBody(request) {
  const pieces = [];
  for await (const piece of request) pieces.push(piece);
  return Buffer.concat(pieces);
}

// `handle(request, body, response)` returns {status, headers, body}, or nothing when it has dealt with the
// response. With `tls`, which is {key, cert}, it speaks HTTPS.
async function listen(handle, tls) {
  const server = (tls ? https : http).createServer(
    {keepAliveTimeout: 0, ...tls},
    async (request, response) => {
      try {
        const answer = await handle(request, await readBody(request), response);
        if (answer) response.writeHead(answer.status, answer.headers).end(answer.body);
      } catch (error) {
        response.writeHead(502).end(error.stack);
      }
    },
  );
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return {origin: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`, server, close};
}

function send(url, method, headers, body) {
  return new Promise((resolve, reject) => {
    const request = http.request(url, {method, headers, agent: false}, (response) => {
      const done = (bytes) => resolve({status: response.statusCode, headers: response.headers, body: bytes});
      readBody(response).then(done, reject);
    });
    request.on('error', reject).end(body);
  });
}

function json(status, value, headers = {}) {
  return {status, headers: {'content-type': 'application/json', ...headers}, body: JSON.stringify(value)};
}

async function until(what, condition) {
  for (const end = Date.now() + 120_000; Date.now() < end; await sleep(25)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`waited in vain for ${what}`);
}

// Forges that count whole seconds cannot order two things that happen within one.
function pastSecondOf(moment) {
  return until('the next second', () => Math.floor(Date.now() / 1000) > Math.floor(moment / 1000));
}

module.exports = {json, listen, pastSecondOf, people, scratch, send, until};
