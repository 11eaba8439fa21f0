// Not a forge: servers that say what a test has told them to, for the rules that hold for any HTTP API.
'use strict';
const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const {setTimeout: sleep} = require('node:timers/promises');
const {listen} = require('./common');

class Scripted {
  repository = 'owner/name';
  tokens = {bot: 'the-secret-token'};
  #answers = new Map();
  #seen = [];
  #servers = [];
  #busy = 0;
  #busiest = 0;

  async #handle(request) {
    const route = request.url.split('?')[0];
    this.#seen.push(`${route}${request.headers.authorization ? ' with the token' : ''}`);
    this.#busiest = Math.max(this.#busiest, ++this.#busy);
    const {status = 404, headers = {}, body = '', delay = 0} = this.#answers.get(route) ?? {};
    await sleep(delay);
    --this.#busy;
    // Each character stands for one byte.
    return {status, headers, body: Buffer.from(body, 'latin1')};
  }

  // Another origin with the same answers.
  async serve(tls) {
    this.#servers.push(await listen((request) => this.#handle(request), tls));
    return this.#servers.at(-1).origin;
  }

  // Its certificate is signed by an authority of its own, whose certificate is ca.pem in the directory.
  async serveTls(directory) {
    const key = ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
    const openssl = (words) =>
      execFileSync('openssl', [...key, ...words.split(' ')], {cwd: directory, stdio: 'pipe'});
    openssl('-subj /CN=authority -keyout ca.key -out ca.pem');
    openssl(
      '-subj /CN=forge -addext subjectAltName=IP:127.0.0.1 ' +
        '-CA ca.pem -CAkey ca.key -keyout key.pem -out cert.pem',
    );
    const read = (name) => fs.readFileSync(path.join(directory, name));
    return this.serve({key: read('key.pem'), cert: read('cert.pem')});
  }

  // A proxy that makes tunnels, to loopback only.
  async serveTunnels() {
    const origin = await this.serve();
    this.#servers.at(-1).server.on('connect', (request, client) => {
      this.#seen.push(`CONNECT${request.headers.authorization ? ' with the token' : ''}`);
      const target = net.connect(Number(request.url.split(':')[1]), '127.0.0.1', () => {
        client.write('HTTP/1.1 200 OK\r\n\r\n');
        client.pipe(target).pipe(client);
      });
      client.on('error', () => target.destroy());
      target.on('error', () => client.destroy());
    });
    return origin;
  }

  answer(route, answer) {
    this.#answers.set(route, answer);
  }

  seen() {
    return this.#seen;
  }

  // The most requests that were waiting for their answers at once.
  busiest() {
    return this.#busiest;
  }

  end() {
    for (const server of this.#servers) server.close();
  }
}

async function make() {
  const forge = new Scripted();
  forge.origin = await forge.serve();
  return forge;
}

module.exports = {make};
