// The REST API of the stand-in for GitHub. A handler returns a list, which is paged, or {status, value,
// headers}.
'use strict';
const {people} = require('./common');
const {Operation} = require('./github_openapi');
const {Refusal} = require('./stand_in');

const time = (moment) => new Date(moment).toISOString().replace(/\.\d+/, '');
const user = (login) => ({
  login,
  id: people.indexOf(login) + 1,
  type: login.endsWith('[bot]') ? 'Bot' : 'User',
});
const labels = (item) => item.labels.map((name) => ({name}));
const ok = (value, status = 200) => ({status, value});

function written({id, author, body, created, updated}) {
  return {id, user: user(author), body, created_at: time(created), updated_at: time(updated)};
}

function common(forge, item) {
  const {number, title} = item;
  const state = item.state === 'open' ? 'open' : 'closed';
  return {
    ...written(item),
    body: item.body || null,
    number,
    title,
    state,
    labels: labels(item),
    html_url: forge.urlOf(item),
  };
}

function issueOf(forge, item) {
  return {...common(forge, item), pull_request: item.isPull ? {html_url: forge.urlOf(item)} : undefined};
}

function pullOf(forge, pull) {
  return {
    ...common(forge, pull),
    draft: pull.draft,
    merged_at: pull.state === 'merged' ? time(pull.updated) : null,
    head: {ref: pull.branch, sha: pull.head, repo: {id: pull.fork ? 2 : 1}},
    base: {ref: pull.base, repo: {id: 1}},
  };
}

function releaseOf(forge, {id, tag, created}) {
  return {
    id,
    tag_name: tag,
    name: tag,
    published_at: time(created),
    html_url: `${forge.origin}/${forge.repository}/releases/tag/${tag}`,
  };
}

function checkedText(text = '') {
  if (text.length > 65536) throw new Refusal(422, 'Body is too long (maximum is 65536 characters)');
  return text;
}

function listed(items, {state = 'open', direction = 'desc'}) {
  const chosen = items.filter((item) => state === 'all' || (state === 'open') === (item.state === 'open'));
  return direction === 'asc' ? chosen : chosen.toReversed();
}

const itemOf = (forge, number) => forge.found(forge.items.find((item) => item.number === Number(number)));
const jobOf = (forge, id) =>
  forge.found(forge.checks.find((check) => check.isJob && check.id === Number(id)));
const runOf = (forge, id) => forge.found(forge.suites().find((suite) => suite.id === Number(id)));

function mustWrite(forge, person) {
  if (!forge.mayWrite(person)) throw new Refusal(403, 'Must have push access');
}

function rulesets({protection, settings}) {
  const {required_checks: checks, approvals, up_to_date: strict, merge_queue: queue} = protection;
  const required = {
    required_status_checks: checks.map((context) => ({context})),
    strict_required_status_checks_policy: strict,
  };
  return [
    ...(settings.rulesets
      ? [
          {type: 'required_status_checks', parameters: required},
          {
            type: 'pull_request',
            parameters: {required_approving_review_count: approvals, required_review_thread_resolution: true},
          },
        ]
      : []),
    ...(queue ? [{type: 'merge_queue'}] : []),
  ];
}

// Those that do not start with a slash follow /repos/{owner}/{repo}.
const handlers = {
  'GET /user': (forge, {person}) => ok(user(person)),
  'GET ': (forge) => ok({id: 1, full_name: forge.repository, default_branch: 'main'}),
  'GET collaborators/{username}/permission': (forge, {person}, login) => {
    mustWrite(forge, person);
    forge.found(people.includes(login));
    return ok({permission: login === 'maintainer' ? 'admin' : forge.mayWrite(login) ? 'write' : 'read'});
  },
  'GET issues': (forge, {query}) => listed(forge.items, query).map((item) => issueOf(forge, item)),
  'POST issues': (forge, {person, body}) =>
    ok(issueOf(forge, forge.addItem(person, body.title, checkedText(body.body))), 201),
  'PATCH issues/{issue_number}': (forge, {person, body}, number) => {
    forge.change(itemOf(forge, number), person, body);
    return ok(issueOf(forge, itemOf(forge, number)));
  },
  'GET issues/{issue_number}/comments': (forge, _, number) => itemOf(forge, number).comments.map(written),
  'POST issues/{issue_number}/comments': (forge, {person, body}, number) =>
    ok(written(forge.addComment(itemOf(forge, number), person, checkedText(body.body))), 201),
  'PATCH issues/comments/{comment_id}': (forge, {body}, id) => {
    const comment = forge.found(
      forge.items.flatMap((item) => item.comments).find((known) => known.id === Number(id)),
    );
    return ok(written(Object.assign(comment, {body: checkedText(body.body), updated: forge.now()})));
  },
  'GET issues/{issue_number}/labels': (forge, _, number) => labels(itemOf(forge, number)),
  'POST issues/{issue_number}/labels': (forge, {person, body}, number) => {
    mustWrite(forge, person);
    if (body.labels.some((name) => name.length > 50))
      throw new Refusal(422, 'name is too long (maximum is 50 characters)');
    for (const name of body.labels) forge.addLabel(itemOf(forge, number), person, name);
    return ok(labels(itemOf(forge, number)));
  },
  'DELETE issues/{issue_number}/labels/{name}': (forge, {person}, number, name) => {
    mustWrite(forge, person);
    forge.found(itemOf(forge, number).labels.includes(name));
    forge.removeLabel(itemOf(forge, number), person, name);
    return ok(labels(itemOf(forge, number)));
  },
  // A head without its owner is ignored.
  'GET pulls': (forge, {query}) =>
    listed(forge.allPulls, query)
      .filter((pull) => !query.base || pull.base === query.base)
      .filter(
        (pull) =>
          !query.head?.includes(':') || query.head === `${forge.repository.split('/')[0]}:${pull.branch}`,
      )
      .map((pull) => pullOf(forge, pull)),
  'POST pulls': (forge, {person, body}) => {
    const objection = forge.objectionTo(body.head, body.base);
    if (objection)
      throw new Refusal(
        422,
        objection === 'duplicate' ? 'A pull request already exists' : 'Validation Failed',
      );
    return ok(
      pullOf(forge, forge.addPull(person, {...body, branch: body.head, body: checkedText(body.body)})),
      201,
    );
  },
  'PATCH pulls/{pull_number}': (forge, {person, body}, number) => {
    checkedText(body.body);
    if (body.state && forge.pull(number).state === 'merged') throw new Refusal(422, 'Validation Failed');
    forge.change(forge.pull(number), person, body);
    return ok(pullOf(forge, forge.pull(number)));
  },
  'PUT pulls/{pull_number}/merge': (forge, {person, body}, number) => {
    const pull = forge.pull(number);
    forge.found(forge.mayWrite(person));
    if (!body.sha) forge.violate('a merge named no head');
    if (body.sha !== pull.head)
      throw new Refusal(409, 'Head branch was modified. Review and try the merge again.');
    const obstacle = forge.settings.mergeRefusal ?? forge.obstacle(pull);
    if (obstacle) throw new Refusal(405, obstacle);
    if (forge.rulesFor(pull).merge_queue)
      throw new Refusal(405, 'Changes must be made through the merge queue');
    const message = `${body.commit_title ?? pull.title}\n\n${body.commit_message ?? ''}`.trim();
    forge.land(pull, person, forge.mergeCommit(pull, body.merge_method ?? 'merge', message));
    return ok({merged: true, sha: pull.mergeCommit, message: 'Pull Request successfully merged'});
  },
  'GET branches/{branch}': (forge, _, name) => {
    const sha = forge.found(forge.remote.branches.get(name));
    const isClassic = Boolean(name === 'main' && forge.protection && !forge.settings.rulesets);
    const contexts = isClassic ? forge.protection.required_checks : [];
    const required = {
      enforcement_level: isClassic ? 'everyone' : 'off',
      contexts,
      checks: contexts.map((context) => ({context})),
    };
    return ok({
      name,
      commit: {sha},
      protected: isClassic,
      protection: {enabled: isClassic, required_status_checks: required},
    });
  },
  'GET rules/branches/{branch}': (forge, _, name) =>
    name === 'main' && forge.protection ? rulesets(forge) : [],
  'GET actions/jobs/{job_id}': (forge, _, id) => {
    const job = jobOf(forge, id);
    const suite = forge.suiteOf(job);
    return ok({id: job.id, name: job.name, run_id: suite.id, run_attempt: forge.attemptOf(job)});
  },
  'GET actions/jobs/{job_id}/logs': (forge, _, id) => {
    forge.found(forge.hasStarted(jobOf(forge, id)));
    return {status: 302, headers: {location: `${forge.storage}/${id}?signature=secret`}};
  },
  'GET actions/runs/{run_id}': (forge, _, id) => {
    const run = runOf(forge, id);
    return ok({
      id: run.id,
      status: run.status.toLowerCase(),
      run_attempt: Math.max(...run.jobs.map((job) => forge.attemptOf(job))),
    });
  },
  'POST actions/runs/{run_id}/rerun-failed-jobs': (forge, {person}, id) => {
    mustWrite(forge, person);
    const run = runOf(forge, id);
    if (run.status !== 'COMPLETED') throw new Refusal(403, 'This workflow is already running');
    // With `slowReruns`, the old failure is all there is to see for now.
    for (const job of forge.settings.slowReruns ? [] : run.jobs.filter(({state}) => state !== 'passed')) {
      forge.addCheck({...job, state: 'pending', description: '', log: ''});
    }
    return ok({}, 201);
  },
  'GET releases': (forge) => forge.releases.map((release) => releaseOf(forge, release)),
  'POST releases': (forge, {person, body}) =>
    ok(releaseOf(forge, forge.addRelease(person, body.tag_name, body.body, 422)), 201),
};

const routes = Object.entries(handlers).map(([key, handle]) => {
  const [method, given] = key.split(' ');
  const isOwn = !given.startsWith('/');
  const path = isOwn ? `/repos/{owner}/{repo}${given && '/'}${given}` : given;
  const pattern = new RegExp(`^${method} /api/v3${path.replace(/{\w+}/g, '([^/]+)')}$`);
  return {pattern, isOwn, handle, operation: new Operation(`${method} ${path}`)};
});

function run(forge, route, parts, call) {
  try {
    if (route.isOwn) forge.found(parts.splice(0, 2).join('/') === forge.repository);
    const result = route.handle(forge, {...call, query: Object.fromEntries(call.url.searchParams)}, ...parts);
    return Array.isArray(result) ? {status: 200, ...forge.page(result, call.url, 30)} : result;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return ok({message: error.message}, error.status);
  }
}

function answerRest(forge, {request, url, text, person}) {
  const line = `${request.method} ${url.pathname}`;
  const route = routes.find(({pattern}) => pattern.test(line));
  if (!route) {
    forge.violate(`${line}: the stand-in has no such route`);
    return ok({message: 'Not Found'}, 404);
  }
  const body = text ? JSON.parse(text) : undefined;
  const problems = route.operation.problemsOfRequest(url.searchParams, body);
  const parts = line.match(route.pattern).slice(1).map(decodeURIComponent);
  const result =
    problems.length > 0
      ? ok({message: 'Invalid request'}, 422)
      : run(forge, route, parts, {url, body, person});
  const value = route.operation.response(result.status, result.value, problems);
  for (const problem of problems) forge.violate(`${line}: ${problem}`);
  return {...result, value};
}

module.exports = {answerRest, time};
