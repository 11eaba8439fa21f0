// The API of the stand-in for GitLab. Each route lists its parameters, and any other is a violation. A
// handler returns a list, which is paged, or {status, value}.
'use strict';
const {people} = require('./common');
const shapes = require('./gitlab_shapes');
const {Refusal} = require('./stand_in');

const {discussions, issueOf, jobOf, note, projectId, pullOf, statusOf, threadOf, time, user, wholePull} =
  shapes;
const draftPrefix = /^(\s*(\[draft\]|\(draft\)|draft:)\s*)+/i;
const levels = {maintainer: 50, bot: 40, reviewer: 30, outsider: 10};

const ok = (value, status = 200) => ({status, value});
const isTrue = (value) => String(value).toLowerCase() === 'true';
const itemOf = (forge, kind, number) => (kind === 'issues' ? forge.issue(number) : forge.pull(number));
const withId = (forge, items, id) =>
  forge.found(items.find((item) => String(item.id) === id.replace(/^d/, '')));
const jobWithId = (forge, id) =>
  withId(
    forge,
    forge.checks.filter(({isJob}) => isJob),
    id,
  );
const checksOf = (forge, pipeline) => forge.latestChecks(withId(forge, forge.checks, pipeline).commit);
const sorted = (items, {sort}) => (sort === 'asc' ? items : items.toReversed());

function listed(items, given, person) {
  const {state = 'all', scope, source_branch: branch, target_branch: base} = given;
  return sorted(items, given)
    .filter((item) => state === 'all' || state === (item.state === 'open' ? 'opened' : item.state))
    .filter((item) => scope !== 'created_by_me' || item.author === person)
    .filter((item) => (!branch || item.branch === branch) && (!base || item.base === base));
}

function releaseOf(forge, {tag, created}) {
  return {
    tag_name: tag,
    name: tag,
    released_at: time(created),
    _links: {self: `${forge.origin}/${forge.repository}/-/releases/${tag}`},
  };
}

function titled(title) {
  return {title: title.replace(draftPrefix, ''), draft: draftPrefix.test(title)};
}

function update(forge, {person, given}, kind, number) {
  const item = itemOf(forge, kind, number);
  const {title, draft = item.draft} = item.isPull && given.title ? titled(given.title) : given;
  const body = given.description === undefined ? undefined : forge.screenForQuickActions(given.description);
  const state = item.state === 'merged' ? undefined : {close: 'closed', reopen: 'open'}[given.state_event];
  forge.change(item, person, {title, body, state});
  item.draft = draft;
  for (const name of given.add_labels?.split(',') ?? []) forge.addLabel(item, person, name);
  for (const name of given.remove_labels?.split(',') ?? []) forge.removeLabel(item, person, name);
  return ok((item.isPull ? wholePull : issueOf)(forge, item));
}

function mergeable(forge, {person, given}, number) {
  const pull = forge.pull(number);
  if (!forge.mayWrite(person) || (forge.protection && levels[person] < 40))
    throw new Refusal(401, '401 Unauthorized');
  if (!given.sha) forge.violate('a merge named no head');
  if (forge.obstacle(pull)) throw new Refusal(405, '405 Method Not Allowed');
  if (given.sha !== pull.head)
    throw new Refusal(409, `SHA does not match HEAD of source branch: ${pull.head}`);
  return pull;
}

// A squash is merged with a commit of its own too, as in a project with the usual settings.
function merge(forge, call, number) {
  const {given} = call;
  const pull = mergeable(forge, call, number);
  if (isTrue(given.squash))
    pull.squashCommit = forge.mergeCommit(pull, 'squash', given.squash_commit_message ?? pull.title);
  const message = given.merge_commit_message ?? `Merge branch '${pull.branch}' into '${pull.base}'`;
  forge.land(pull, call.person, forge.mergeCommit(pull, 'merge', message, pull.squashCommit));
  return ok(wholePull(forge, pull));
}

const train = (forge) =>
  forge.allPulls
    .filter(({queued}) => queued)
    .map(({id, number}) => ({id, status: 'fresh', merge_request: {iid: number}}));

// By "METHOD path parameters". A path that does not start with a slash follows /projects/:id.
const handlers = {
  'GET /user': (forge, {person}) => ok(user(person)),
  'GET /users username': (forge, {given}) => people.filter((name) => name === given.username).map(user),
  'GET ': (forge) =>
    ok({
      id: projectId,
      path_with_namespace: forge.repository,
      default_branch: 'main',
      only_allow_merge_if_pipeline_succeeds: forge.protection?.required_checks.length > 0,
      merge_trains_enabled: forge.protection?.merge_queue ?? null,
    }),
  'GET members/all/:user': (forge, _, id) =>
    ok({...user(forge.found(people[id - 1])), access_level: levels[people[id - 1]]}),
  'GET issues state scope order_by sort': (forge, {given, person}) =>
    listed(forge.allIssues, given, person).map((item) => issueOf(forge, item)),
  'POST issues title description': (forge, {given, person}) =>
    ok(
      issueOf(forge, forge.addItem(person, given.title, forge.screenForQuickActions(given.description))),
      201,
    ),
  'GET issues/:iid': (forge, _, number) => ok(issueOf(forge, forge.issue(number))),
  'PUT :kind/:iid title description state_event add_labels remove_labels': update,
  'GET :kind/:iid/resource_label_events': (forge, _, kind, number) =>
    itemOf(forge, kind, number)
      .events.filter(({label}) => label)
      .map(({id, author, created, type, label}) => ({
        id,
        user: user(author),
        created_at: time(created),
        action: type === 'label' ? 'add' : 'remove',
        label: {name: label},
      })),
  'GET :kind/:iid/notes order_by sort': (forge, {given}, kind, number) =>
    sorted(
      discussions(itemOf(forge, kind, number))
        .flatMap(({notes}) => notes)
        .sort((a, b) => a.id - b.id),
      given,
    ),
  'POST :kind/:iid/notes body': (forge, {given, person}, kind, number) =>
    ok(
      note(forge.addComment(itemOf(forge, kind, number), person, forge.screenForQuickActions(given.body))),
      201,
    ),
  'PUT :kind/:iid/notes/:note body': (forge, {given}, kind, number, id) => {
    const comment = withId(forge, itemOf(forge, kind, number).comments, id);
    return ok(
      note(Object.assign(comment, {body: forge.screenForQuickActions(given.body), updated: forge.now()})),
    );
  },
  'GET merge_requests state order_by sort source_branch target_branch': (forge, {given}) =>
    listed(forge.allPulls, given).map((pull) => pullOf(forge, pull)),
  'POST merge_requests source_branch target_branch title description': (forge, {given, person}) => {
    const {source_branch: branch, target_branch: base} = given;
    const objection = forge.objectionTo(branch, base);
    if (objection === 'duplicate')
      throw new Refusal(409, 'Another open merge request already exists for this source branch');
    if (objection) throw new Refusal(400, 'The branch does not exist');
    const body = forge.screenForQuickActions(given.description);
    return ok(wholePull(forge, forge.addPull(person, {branch, base, body, ...titled(given.title)})), 201);
  },
  'GET merge_requests/:iid': (forge, _, number) => ok(wholePull(forge, forge.pull(number))),
  'PUT merge_requests/:iid/merge sha squash merge_commit_message squash_commit_message': merge,
  'GET merge_requests/:iid/approvals': (forge, _, number) =>
    ok({
      approvals_left: forge.approvalsMissing(forge.pull(number)),
      approved_by: forge.verdicts(forge.pull(number), 'approved').map(({author}) => ({user: user(author)})),
    }),
  'GET merge_requests/:iid/reviewers': (forge, _, number) =>
    [
      ['approved', 'approved'],
      ['changes_requested', 'requested_changes'],
    ].flatMap(([stance, state]) =>
      forge.verdicts(forge.pull(number), stance).map(({author}) => ({user: user(author), state})),
    ),
  'GET merge_requests/:iid/discussions': (forge, _, number) => discussions(forge.pull(number)),
  'POST merge_requests/:iid/discussions/:id/notes body': (forge, {given, person}, number, id) => {
    const thread = withId(forge, forge.pull(number).threads, id);
    thread.comments.push(forge.written(person, forge.screenForQuickActions(given.body)));
    return ok(threadOf(thread).notes.at(-1), 201);
  },
  'PUT merge_requests/:iid/discussions/:id resolved': (forge, {given}, number, id) =>
    ok(
      threadOf(
        Object.assign(withId(forge, forge.pull(number).threads, id), {resolved: isTrue(given.resolved)}),
      ),
    ),
  'GET merge_trains scope': train,
  'POST merge_trains/merge_requests/:iid sha squash': (forge, call, number) => {
    mergeable(forge, call, number).queued = call.person;
    return ok(train(forge), 201);
  },
  'POST merge_requests/:iid/cancel_merge_when_pipeline_succeeds': (forge, _, number) => {
    forge.pull(number).queued = false;
    return ok({status: 'success'}, 201);
  },
  'GET pipelines/:id/jobs': (forge, _, id) =>
    checksOf(forge, id)
      .filter((job) => job.isJob && !job.child)
      .map((job) => jobOf(forge, job)),
  'GET pipelines/:id/bridges': (forge, _, id) =>
    checksOf(forge, id)
      .filter(({child}) => child)
      .map((job) => jobOf(forge, job)),
  'GET repository/commits/:sha': (forge, _, id) =>
    ok({id, parent_ids: forge.remote.git(['log', '-1', '--format=%P', id]).split(' ')}),
  'GET repository/commits/:sha/statuses pipeline_id': (forge, {given}, commit) =>
    (given.pipeline_id ? checksOf(forge, given.pipeline_id) : forge.latestChecks(commit)).map(statusOf),
  'GET jobs/:id': (forge, _, id) => ok(jobOf(forge, jobWithId(forge, id))),
  'GET jobs/:id/trace': (forge, _, id) => ({status: 200, text: jobWithId(forge, id).log}),
  'POST jobs/:id/retry': (forge, _, id) => {
    const job = jobWithId(forge, id);
    if (job.state === 'pending' || !forge.latestChecks(job.commit).includes(job))
      throw new Refusal(403, '403 Forbidden - Job is not retryable');
    return ok(jobOf(forge, forge.addCheck({...job, state: 'pending', description: '', log: ''})), 201);
  },
  'GET releases': (forge) => forge.releases.map((release) => releaseOf(forge, release)),
  'POST releases tag_name name description': (forge, {given, person}) =>
    ok(releaseOf(forge, forge.addRelease(person, given.tag_name, given.description, 409)), 201),
};

const routes = Object.entries(handlers).map(([key, handle]) => {
  const [method, given, ...parameters] = key.split(' ');
  const isOwn = !given.startsWith('/');
  const path = isOwn ? `/projects/:id${given && '/'}${given}` : given;
  const pattern = path.replace(':kind', '(issues|merge_requests)').replace(/:\w+/g, '([^/]+)');
  return {
    pattern: new RegExp(`^${method} /api/v4${pattern}$`),
    isOwn,
    handle,
    parameters: [...parameters, 'page', 'per_page'],
  };
});

function answerApi(forge, {request, url, text, person}) {
  const line = `${request.method} ${url.pathname}`;
  const route = routes.find(({pattern}) => pattern.test(line));
  if (!route) {
    forge.violate(`${line}: the stand-in has no such route`);
    return ok({error: '404 Not Found'}, 404);
  }
  // GitLab takes a parameter from the query or from the body.
  const given = {...Object.fromEntries(url.searchParams), ...JSON.parse(text || '{}')};
  for (const name of Object.keys(given)) {
    if (!route.parameters.includes(name)) forge.violate(`${line}: unknown parameter ${name}`);
  }
  const parts = line.match(route.pattern).slice(1).map(decodeURIComponent);
  try {
    if (route.isOwn) forge.found([forge.repository, String(projectId)].includes(parts.shift()));
    const result = route.handle(forge, {given, person}, ...parts);
    return Array.isArray(result) ? {status: 200, ...forge.page(result, url, 20)} : result;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return ok({message: error.message}, error.status);
  }
}

module.exports = {answerApi};
