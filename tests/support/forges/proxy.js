// Stands in front of a forge, records what passes, and misbehaves when it is told to.
'use strict';
const {json, listen, send} = require('./common');

function isWrite({method, url}, body) {
  if (url.endsWith('/graphql')) return /"query"\s*:\s*"\s*mutation\b/.test(body.toString());
  // git asks with an empty request first when a push is large.
  if (url.endsWith('/git-receive-pack')) return body.length > 4;
  return !['GET', 'HEAD'].includes(method) && !url.endsWith('/git-upload-pack');
}

class FaultyProxy {
  #seen = [];
  #trap = null;
  #sprung = false;
  #dropped = null;
  #limitedUntil = 0;
  #status = 0;
  #untilFailure = -1;
  #path;
  #server;

  static async start(forge, path) {
    const proxy = new FaultyProxy();
    proxy.forge = forge;
    proxy.#path = path;
    proxy.#server = await listen((...given) => proxy.#pass(...given));
    proxy.url = proxy.#server.origin + path;
    return proxy;
  }

  // The forge knows itself by the address behind the proxy.
  rewrite(text) {
    return text.replaceAll(`${this.forge.origin}/`, `${this.url}/`);
  }

  async #forward(request, body) {
    if (!request.url.startsWith(`${this.#path}/`))
      return {status: 404, headers: {}, body: 'outside the forge'};
    const headers = {...request.headers, 'content-length': body.length};
    for (const name of ['host', 'connection', 'transfer-encoding', 'accept-encoding']) delete headers[name];
    const url = this.forge.origin + request.url.slice(this.#path.length);
    const answer = await send(url, request.method, headers, body);
    for (const name of ['connection', 'transfer-encoding', 'content-length']) delete answer.headers[name];
    for (const name of ['link', 'location']) {
      if (answer.headers[name]) answer.headers[name] = this.rewrite(answer.headers[name]);
    }
    if (answer.headers['content-type']?.includes('json')) answer.body = this.rewrite(answer.body.toString());
    return answer;
  }

  async #pass(request, body, response) {
    const isGit = request.url.includes('.git/');
    const line = `${request.method} ${request.url.split('?')[0]}`;
    const entry = {line, write: isWrite(request, body), free: isGit};
    this.#seen.push(entry);
    if (this.#status) return json(this.#status, {message: 'the proxy was told to fail'});
    if (!isGit && this.#untilFailure-- === 0) {
      this.#sprung = true;
      return json(502, {message: 'the proxy was told to fail once'});
    }
    // A forge limits its API apart from git.
    if (!isGit && Date.now() < this.#limitedUntil) return this.forge.rateLimited(request, this.#limitedUntil);

    const answer = await this.#forward(request, body);
    entry.free ||= answer.status === 304;
    if (entry.write && this.#dropped && !this.#dropped.has(line + body)) {
      this.#dropped.add(line + body);
      response.destroy();
      return undefined;
    }
    if (!entry.write || !this.#trap || this.#trap.skip-- > 0) return answer;
    if (this.#trap.drops) response.destroy();
    this.#trap = null;
    this.#sprung = true;
    return undefined;
  }

  requests() {
    return this.#seen.map(({line, free}) => (free ? `${line} (free)` : line));
  }

  writes() {
    return this.#seen.filter(({write}) => write).map(({line}) => line);
  }

  dropReply(skip) {
    this.#trap = {skip, drops: true};
    this.#sprung = false;
  }

  // Only a write that is repeated word for word gets its reply.
  dropEachNewReply() {
    this.#dropped = new Set();
  }

  droppedReplies() {
    return this.#dropped.size;
  }

  holdReply(skip) {
    this.#trap = {skip, drops: false};
    this.#sprung = false;
  }

  hasMisbehaved() {
    return this.#sprung;
  }

  rateLimit(seconds) {
    this.#limitedUntil = Date.now() + seconds * 1000;
  }

  // The next request to the API but `skip` never reaches the forge.
  failRequest(skip) {
    this.#untilFailure = skip;
    this.#sprung = false;
  }

  failWith(status) {
    this.#status = status;
  }

  end() {
    this.#server.close();
    return this.forge.end();
  }
}

module.exports = {FaultyProxy};
