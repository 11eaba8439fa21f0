// One repository on a real Gitea, and what people do there, through its API.
'use strict';
const {json, pastSecondOf, send, until} = require('./common');
const {password, start} = require('./gitea_server');

const statuses = {pending: 'pending', passed: 'success', failed: 'failure', stopped: 'error'};
let server;

const said = ({user, body}) => ({author: user.login, body});

class Gitea {
  #edited = new Map();

  constructor({origin, tokens}, repository) {
    Object.assign(this, {origin, tokens, repository});
  }

  // A route that does not start with a slash is the repository's.
  async #try(person, method, route, body) {
    const path = route.startsWith('/') ? route : `/repos/${this.repository}${route && '/'}${route}`;
    const headers = {authorization: `token ${this.tokens[person]}`, 'content-type': 'application/json'};
    return send(`${this.origin}/api/v1${path}`, method, headers, body && JSON.stringify(body));
  }

  async api(person, method, route, body) {
    const answer = await this.#try(person, method, route, body);
    if (answer.status >= 300) throw new Error(`${method} ${route}: ${answer.status} ${answer.body}`);
    return answer.body.length > 0 ? JSON.parse(answer.body) : null;
  }

  async #list(route) {
    const all = [];
    for (let page = 1; all.length === (page - 1) * 50; page++) {
      all.push(...(await this.api('maintainer', 'GET', `${route}&limit=50&page=${page}`)));
    }
    return all;
  }

  async openIssue(person, title, body) {
    return (await this.api(person, 'POST', 'issues', {title, body})).number;
  }

  async editIssue(person, issue, body) {
    await pastSecondOf(Date.parse((await this.api(person, 'GET', `issues/${issue}`)).updated_at));
    await this.api(person, 'PATCH', `issues/${issue}`, {body});
    this.#edited.set(issue, Date.now());
  }

  async renameIssue(person, issue, title) {
    await this.api(person, 'PATCH', `issues/${issue}`, {title});
  }

  async #labelId(name) {
    const known = (await this.#list('labels?')).find((label) => label.name === name);
    return (known ?? (await this.api('maintainer', 'POST', 'labels', {name, color: '#00aa00'}))).id;
  }

  async label(person, issue, name) {
    await pastSecondOf(this.#edited.get(issue) ?? 0);
    await this.api(person, 'POST', `issues/${issue}/labels`, {labels: [await this.#labelId(name)]});
  }

  async unlabel(person, issue, name) {
    await this.api(person, 'DELETE', `issues/${issue}/labels/${await this.#labelId(name)}`);
  }

  async setIssueOpen(person, issue, open) {
    await this.api(person, 'PATCH', `issues/${issue}`, {state: open ? 'open' : 'closed'});
  }

  async commentOnIssue(person, issue, body) {
    await this.api(person, 'POST', `issues/${issue}/comments`, {body});
  }

  // Gitea learns of a push a moment after it.
  async openPull(person, head, title) {
    await until(`the branch ${head}`, async () => (await this.#try(person, 'GET', 'pulls')).status === 200);
    return (await this.api(person, 'POST', 'pulls', {head, base: 'main', title})).number;
  }

  commentOnPull(person, pull, body) {
    return this.commentOnIssue(person, pull, body);
  }

  async #review(person, pull, review) {
    await this.api(person, 'POST', `pulls/${pull}/reviews`, review);
  }

  reviewLine(person, pull, path, body) {
    return this.#review(person, pull, {event: 'COMMENT', comments: [{path, body, new_position: 1}]});
  }

  approve(person, pull) {
    return this.#review(person, pull, {event: 'APPROVED'});
  }

  requestChanges(person, pull, body) {
    return this.#review(person, pull, {event: 'REQUEST_CHANGES', body});
  }

  // The API cannot do this, so the person signs in to the web pages.
  async resolveThread(person, pull, index) {
    const cookies = new Map();
    const post = async (route, fields) => {
      const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
      const form = new URLSearchParams({...fields, _csrf: cookies.get('_csrf') ?? ''}).toString();
      const headers = {cookie, 'content-type': 'application/x-www-form-urlencoded'};
      const answer = await send(this.origin + route, fields ? 'POST' : 'GET', headers, fields && form);
      for (const line of answer.headers['set-cookie'] ?? []) cookies.set(...line.split(';')[0].split('='));
      if (answer.status >= 400) throw new Error(`${route}: ${answer.status}`);
    };
    await post('/user/login', {user_name: person, password});
    await post('/user/settings');
    const {id} = (await this.#threads(pull))[index];
    const fields = {origin: 'timeline', action: 'Resolve', comment_id: id};
    await post(`/${this.repository}/issues/resolve_conversation`, fields);
  }

  async merge(person, pull) {
    const answer = await until('Gitea to check the pull request', async () => {
      const attempt = await this.#try(person, 'POST', `pulls/${pull}/merge`, {Do: 'merge'});
      return !attempt.body.includes('try again later') && attempt;
    });
    if (answer.status !== 200) throw new Error(`cannot merge: ${answer.body}`);
  }

  closePull(person, pull) {
    return this.setIssueOpen(person, pull, false);
  }

  async protectMain(rules) {
    if (rules.merge_queue) throw new Error('Gitea has no merge queue');
    await this.#try('maintainer', 'DELETE', 'branch_protections/main');
    await this.api('maintainer', 'POST', 'branch_protections', {
      rule_name: 'main',
      enable_push: true,
      enable_push_whitelist: true,
      push_whitelist_usernames: ['maintainer'],
      enable_status_check: rules.required_checks.length > 0,
      status_check_contexts: rules.required_checks,
      required_approvals: rules.approvals,
      block_on_outdated_branch: rules.up_to_date,
    });
  }

  async publishRelease(tag) {
    await until('the first push', async () => !(await this.api('maintainer', 'GET', '')).empty);
    const release = {tag_name: tag, name: tag, target_commitish: 'main'};
    // It answers 500 when it is just recording a tag that was pushed.
    await until(
      'the release',
      async () => (await this.#try('maintainer', 'POST', 'releases', release)).status === 201,
    );
  }

  async seenReleases() {
    return (await this.#list('releases?')).map(({tag_name: tag, body}) => ({tag, body}));
  }

  async check(commit, context, state, description) {
    await this.api('maintainer', 'POST', `statuses/${commit}`, {
      context,
      state: statuses[state],
      description,
    });
  }

  async #seen(item) {
    return {
      number: item.number,
      url: item.html_url,
      title: item.draft ? item.title.replace(/^WIP: /, '') : item.title,
      body: item.body,
      state: item.merged ? 'merged' : item.state,
      labels: item.labels.map(({name}) => name).sort(),
      comments: (await this.api('maintainer', 'GET', `issues/${item.number}/comments`)).map(said),
    };
  }

  async #threads(pull) {
    const threads = new Map();
    for (const review of await this.#list(`pulls/${pull}/reviews?`)) {
      if (review.comments_count === 0) continue;
      for (const comment of await this.api(
        'maintainer',
        'GET',
        `pulls/${pull}/reviews/${review.id}/comments`,
      )) {
        const place = `${comment.position} ${comment.path}`;
        if (!threads.has(place))
          threads.set(place, {id: comment.id, resolved: !!comment.resolver, comments: []});
        threads.get(place).comments.push(said(comment));
      }
    }
    return [...threads.values()];
  }

  async issues() {
    const all = await this.#list('issues?state=all&type=issues');
    return Promise.all(all.sort((a, b) => a.number - b.number).map((issue) => this.#seen(issue)));
  }

  async pulls() {
    if ((await this.#try('maintainer', 'GET', 'pulls?limit=1&state=closed')).status === 404) return [];
    const all = await this.#list('pulls?state=all');
    return Promise.all(
      all
        .sort((a, b) => a.number - b.number)
        .map(async (pull) => ({
          ...(await this.#seen(pull)),
          branch: pull.head.label,
          head: pull.head.sha,
          draft: pull.draft,
          threads: await this.#threads(pull.number),
        })),
    );
  }

  violations() {
    return [];
  }

  // Gitea has no limit of its own, so this is what a proxy in front of it says.
  rateLimited(request, end) {
    return json(429, {message: 'Too Many Requests'}, {'retry-after': Math.ceil((end - Date.now()) / 1000)});
  }

  // The repository goes with the server.
  end() {}
}

async function make(id) {
  server ??= start();
  const name = `project-${id}`;
  const forge = new Gitea(await server, `maintainer/${name}`);
  await forge.api('maintainer', 'POST', '/user/repos', {name, private: true, default_branch: 'main'});
  for (const [person, permission] of [
    ['bot', 'admin'],
    ['reviewer', 'write'],
    ['outsider', 'read'],
  ]) {
    await forge.api('maintainer', 'PUT', `collaborators/${person}`, {permission});
  }
  return forge;
}

module.exports = {make};
