// What the stand-ins for GitHub and GitLab share: the state of one repository, what people and CI do to it,
// its git remote, and the parts of HTTP in which the two agree. A subclass adds `answer`, which is its API.
'use strict';
const crypto = require('node:crypto');
const {json, listen, people, send} = require('./common');
const {Repository} = require('./repository');

// Thrown to answer a request with a failure.
class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const said = ({author, body}) => ({author, body});

class StandIn {
  items = [];
  checks = [];
  releases = [];
  protection = null;
  // What a test has chosen with `configure`.
  settings = {};
  #violations = [];
  #lastId = 1000;
  #lastMoment = 0;
  #servers = [];

  async start(id, repository, tokenPrefix) {
    this.repository = repository;
    this.tokens = Object.fromEntries(
      people.map((name) => [name, tokenPrefix + crypto.randomBytes(18).toString('hex')]),
    );
    this.remote = new Repository(id);
    this.origin = await this.listen((request, body) => this.#handle(request, body));
    return this;
  }

  async listen(handle) {
    this.#servers.push(await listen(handle));
    return this.#servers.at(-1).origin;
  }

  end() {
    for (const server of this.#servers) server.close();
    this.remote.remove();
  }

  nextId() {
    return ++this.#lastId;
  }

  // No two things happen in the same millisecond.
  now() {
    this.#lastMoment = Math.max(Date.now(), this.#lastMoment + 1);
    return this.#lastMoment;
  }

  violate(text) {
    this.#violations.push(text);
  }

  violations() {
    return this.#violations;
  }

  // ---- HTTP ----

  #personOf({authorization = '', 'private-token': given}) {
    const [scheme, value = ''] = authorization.split(' ');
    const token = given ?? (scheme === 'Basic' ? atob(value).split(':')[1] : value);
    return people.find((name) => this.tokens[name] === token);
  }

  #handle(request, body) {
    const person = this.#personOf(request.headers);
    const remote = `/${this.repository}.git`;
    if (request.url.startsWith(`${remote}/`))
      return this.#serveGit(request, body, request.url.slice(remote.length), person);
    try {
      return this.answer({request, url: new URL(this.origin + request.url), text: body.toString(), person});
    } catch (error) {
      this.violate(`${request.method} ${request.url}: ${error.stack}`);
      return json(500, {message: 'the stand-in broke'});
    }
  }

  #serveGit(request, body, rest, person) {
    if (!person) return {status: 401, headers: {'www-authenticate': 'Basic realm="forge"'}};
    if (rest.includes('git-receive-pack') && !this.mayWrite(person)) return {status: 403, headers: {}};
    const isBarred = this.protection && person !== 'maintainer';
    const answer = this.remote.serve(request, body, rest, person, isBarred ? 'refs/heads/main' : '');
    if (rest === '/git-receive-pack') this.#followBranches();
    return answer;
  }

  // One page of a list, and the Link header that leads on.
  page(items, url, usualSize) {
    const size = Math.min(Number(url.searchParams.get('per_page') ?? usualSize), 100);
    const number = Number(url.searchParams.get('page') ?? 1);
    const link = (target, relation) => {
      const other = new URL(url);
      other.searchParams.set('page', target);
      return `<${other}>; rel="${relation}"`;
    };
    const links = [
      ...(number > 1 ? [link(number - 1, 'prev')] : []),
      ...(number * size < items.length ? [link(number + 1, 'next')] : []),
    ];
    return {
      value: items.slice((number - 1) * size, number * size),
      headers: links.length ? {link: links.join(', ')} : {},
    };
  }

  conditional(request, answer) {
    if (request.method !== 'GET' || answer.status !== 200) return answer;
    const etag = `W/"${crypto
      .createHash('md5')
      .update(answer.body + answer.headers.link)
      .digest('hex')}"`;
    if (request.headers['if-none-match'] === etag) return {status: 304, headers: {etag}};
    return {...answer, headers: {...answer.headers, etag}};
  }

  // ---- State ----

  mayWrite(person) {
    return people.includes(person) && person !== 'outsider';
  }

  get allIssues() {
    return this.items.filter((item) => !item.isPull);
  }

  get allPulls() {
    return this.items.filter((item) => item.isPull);
  }

  found(thing) {
    if (!thing) throw new Refusal(404, 'Not Found');
    return thing;
  }

  issue(number) {
    return this.found(this.allIssues.find((item) => item.number === Number(number)));
  }

  pull(number) {
    return this.found(this.allPulls.find((item) => item.number === Number(number)));
  }

  written(author, body) {
    const created = this.now();
    return {id: this.nextId(), author, body, created, updated: created};
  }

  addItem(person, title, body, more = {}) {
    const number = this.nextNumber(more.isPull);
    const empty = {labels: [], comments: [], events: [], reviews: [], threads: []};
    this.items.push({...this.written(person, body), number, title, state: 'open', ...empty, ...more});
    return this.items.at(-1);
  }

  record(item, person, type, more = {}) {
    item.events.push({...this.written(person, ''), type, ...more});
    item.updated = this.now();
  }

  change(item, person, {title = item.title, body = item.body, state = item.state}) {
    if (title !== item.title) this.record(item, person, 'rename');
    if (body !== item.body) this.record(item, person, 'edit');
    if (state !== item.state) this.record(item, person, state);
    Object.assign(item, {title, body, state, queued: item.queued && state === 'open'});
  }

  addLabel(item, person, label) {
    if (item.labels.includes(label)) return;
    item.labels.push(label);
    this.record(item, person, 'label', {label});
  }

  removeLabel(item, person, label) {
    if (!item.labels.includes(label)) return;
    item.labels = item.labels.filter((name) => name !== label);
    this.record(item, person, 'unlabel', {label});
  }

  addComment(item, person, body) {
    item.comments.push(this.written(person, body));
    item.updated = this.now();
    return item.comments.at(-1);
  }

  // What is wrong with opening this pull request, if anything.
  objectionTo(branch, base) {
    if (!this.remote.branches.has(branch) || !this.remote.branches.has(base)) return 'missing';
    const isSame = (pull) =>
      pull.state === 'open' && pull.branch === branch && pull.base === base && !pull.fork;
    return this.allPulls.some(isSame) ? 'duplicate' : null;
  }

  addPull(person, {branch, base, title, body = '', draft = false}) {
    const pull = this.addItem(person, title, body, {isPull: true, branch, base, draft, heads: []});
    this.#moveHead(pull, this.remote.branches.get(branch));
    return pull;
  }

  #moveHead(pull, head) {
    Object.assign(pull, {head, heads: [...pull.heads, head], queued: false, updated: this.now()});
    this.remote.git(['update-ref', this.headRef(pull.number), head]);
  }

  #followBranches() {
    this.remote.readBranches();
    for (const pull of this.allPulls.filter(({state}) => state === 'open')) {
      const head = this.remote.branches.get(pull.branch);
      if (!head || !this.remote.branches.has(pull.base)) this.change(pull, 'maintainer', {state: 'closed'});
      else if (head !== pull.head) this.#moveHead(pull, head);
    }
  }

  latestChecks(commit) {
    const ofCommit = this.checks.filter((check) => check.commit === commit);
    return [...new Map(ofCommit.map((check) => [check.name, check])).values()];
  }

  addCheck(fields) {
    this.checks.push({...fields, id: this.nextId(), created: this.now()});
    return this.checks.at(-1);
  }

  rulesFor(pull) {
    return (pull.base === 'main' && this.protection) || {required_checks: [], approvals: 0};
  }

  // Each reviewer's last verdict.
  verdicts(pull, stance) {
    const given = pull.reviews.filter((review) => review.stance !== 'commented');
    return [...new Map(given.map((review) => [review.author, review])).values()].filter(
      (review) => review.stance === stance,
    );
  }

  approvalsMissing(pull) {
    const counted = this.verdicts(pull, 'approved').filter(({author}) => this.mayWrite(author));
    return Math.max(0, this.rulesFor(pull).approvals - counted.length);
  }

  compared(pull) {
    return this.remote.compare(this.remote.branches.get(pull.base), pull.head);
  }

  // The result of merging by a method, which no branch holds yet.
  mergeCommit(pull, method, message, head = pull.head) {
    const base = this.remote.branches.get(pull.base);
    if (method === 'rebase') return this.remote.rebase(base, head);
    return this.remote.commit(this.compared(pull).tree, method === 'squash' ? [base] : [base, head], message);
  }

  land(pull, person, commit) {
    this.remote.git(['update-ref', `refs/heads/${pull.base}`, commit, this.remote.branches.get(pull.base)]);
    this.change(pull, person, {state: 'merged'});
    Object.assign(pull, {mergeCommit: commit, mergedBy: person});
    this.#followBranches();
    if (pull.base !== 'main') return;
    const words = `${pull.body}\n${this.remote.git(['log', '-1', '--format=%B', commit])}`;
    for (const [, number] of words.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi)) {
      const issue = this.allIssues.find((item) => item.number === Number(number));
      if (issue) this.change(issue, person, {state: 'closed'});
    }
  }

  // ---- What TestForge calls ----

  openIssue(person, title, body) {
    return this.addItem(person, title, body).number;
  }

  editIssue(person, number, body) {
    this.change(this.issue(number), person, {body});
  }

  label(person, number, name) {
    this.addLabel(this.issue(number), person, name);
  }

  unlabel(person, number, name) {
    this.removeLabel(this.issue(number), person, name);
  }

  setIssueOpen(person, number, open) {
    this.change(this.issue(number), person, {state: open ? 'open' : 'closed'});
  }

  commentOnIssue(person, number, body) {
    this.addComment(this.issue(number), person, body);
  }

  openPull(person, branch, title) {
    const objection = this.objectionTo(branch, 'main');
    if (objection) throw new Error(`cannot open a pull request from ${branch}: ${objection}`);
    return this.addPull(person, {branch, base: 'main', title}).number;
  }

  commentOnPull(person, number, body) {
    this.addComment(this.pull(number), person, body);
  }

  addReview(pull, person, stance, body = '') {
    pull.reviews.push({...this.written(person, body), stance});
    pull.updated = this.now();
  }

  reviewLine(person, number, path, body) {
    this.pull(number).threads.push({
      id: this.nextId(),
      path,
      resolved: false,
      comments: [this.written(person, body)],
    });
    this.addReview(this.pull(number), person, 'commented');
  }

  approve(person, number) {
    this.addReview(this.pull(number), person, 'approved');
  }

  requestChanges(person, number, body) {
    this.addReview(this.pull(number), person, 'changes_requested', body);
  }

  merge(person, number) {
    const pull = this.pull(number);
    const obstacle = this.obstacle(pull);
    if (obstacle) throw new Error(`cannot merge: ${obstacle}`);
    this.land(pull, person, this.mergeCommit(pull, 'merge', `Merge ${pull.branch}`));
  }

  closePull(person, number) {
    this.change(this.pull(number), person, {state: 'closed'});
  }

  protectMain(protection) {
    this.protection = protection;
  }

  finishQueue(number, merges) {
    const pull = this.pull(number);
    if (!pull.queued) throw new Error(`${number} is not in the merge queue`);
    if (merges) this.land(pull, pull.queued, this.mergeCommit(pull, 'squash', pull.title));
    Object.assign(pull, {queued: false, updated: this.now()});
  }

  publishRelease(tag) {
    if (!this.remote.git(['tag', '--list', tag])) this.remote.git(['tag', tag, 'main']);
    this.releases.unshift({...this.written('maintainer', ''), tag});
  }

  // The forges would make a missing tag, which drudge must never leave to them.
  addRelease(person, tag, body, statusIfTaken) {
    if (!this.mayWrite(person)) throw new Refusal(403, 'Forbidden');
    if (!this.remote.git(['tag', '--list', tag])) this.violate(`a release of ${tag}, which is not a tag`);
    if (this.releases.some((known) => known.tag === tag))
      throw new Refusal(statusIfTaken, 'Release already exists');
    this.releases.unshift({...this.written(person, body), tag});
    return this.releases[0];
  }

  seenReleases() {
    return this.releases.map(({tag, body}) => ({tag, body}));
  }

  // A check that has once been a job stays one.
  check(commit, name, state, description, log) {
    const earlier = this.latestChecks(commit).find((check) => check.name === name);
    this.addCheck({commit, name, state, description, log, isJob: Boolean(log || earlier?.isJob)});
  }

  #seen(item) {
    return {
      number: item.number,
      url: this.urlOf(item),
      title: item.title,
      body: item.body,
      state: item.state,
      labels: item.labels.toSorted(),
      comments: item.comments.map(said),
      branch: item.branch,
      head: item.head,
      draft: item.draft,
      threads: item.threads.map(({resolved, comments}) => ({resolved, comments: comments.map(said)})),
    };
  }

  issues() {
    return this.allIssues.map((item) => this.#seen(item));
  }

  pulls() {
    return this.allPulls.map((item) => this.#seen(item));
  }

  // ---- For TestForge::special ----

  // Sends a request as the bot, and takes the violations that it causes.
  async provoke(method, path, body) {
    const headers = {authorization: `Bearer ${this.tokens.bot}`, 'user-agent': 'test'};
    await send(
      this.origin + path.replace('REPOSITORY', this.repository),
      method,
      headers,
      body && JSON.stringify(body),
    );
    return this.#violations.splice(0);
  }

  configure(settings) {
    Object.assign(this.settings, settings);
  }

  patchPull(number, fields) {
    Object.assign(this.pull(number), fields);
  }

  // Of the newest check.
  patchCheck(fields) {
    Object.assign(this.checks.at(-1), fields, {created: this.now()});
  }

  resolveThread(person, number, index) {
    this.pull(number).threads[index].resolved = true;
  }

  renameIssue(person, number, title) {
    this.change(this.issue(number), person, {title});
  }
}

module.exports = {Refusal, StandIn};
