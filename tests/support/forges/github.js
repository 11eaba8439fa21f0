// A stand-in for GitHub Enterprise: its rules, its quota and its Actions. A job is a workflow of its own,
// unless it names one.
'use strict';
const {json, pastSecondOf} = require('./common');
const {answerGraphql} = require('./github_graphql');
const {answerRest} = require('./github_rest');
const {StandIn} = require('./stand_in');

const limit = 5000;

function quotaHeaders(resource, remaining, reset) {
  const headers = {resource, limit, remaining, used: limit - remaining, reset: Math.ceil(reset / 1000)};
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [`x-ratelimit-${name}`, value]));
}

const resourceOf = (request) => (request.url.endsWith('/graphql') ? 'graphql' : 'core');
const workflowOf = (job) => job.workflow ?? job.name;

class GitHub extends StandIn {
  #used = {core: 0, graphql: 0};
  #reset = Date.now() + 3_600_000;

  nextNumber() {
    return this.items.length + 1;
  }

  headRef(number) {
    return `refs/pull/${number}/head`;
  }

  urlOf(item) {
    return `${this.origin}/${this.repository}/${item.isPull ? 'pull' : 'issues'}/${item.number}`;
  }

  answer(call) {
    const {request} = call;
    if (!request.headers['user-agent']) this.violate('a request has no User-Agent');
    if (!call.person) return json(401, {message: 'Bad credentials'});
    const resource = resourceOf(request);
    const {
      status,
      value,
      headers,
      points = 1,
    } = (call.url.pathname === '/api/graphql' ? answerGraphql : answerRest)(this, call);
    const answer = this.conditional(request, json(status, value, headers));
    if (answer.status !== 304) this.#used[resource] += points;
    Object.assign(
      answer.headers,
      quotaHeaders(resource, Math.max(1, limit - this.#used[resource]), this.#reset),
    );
    return answer;
  }

  // Logs are kept on another host, which must not see a token.
  serveLog(request) {
    if (request.headers.authorization) this.violate('a token followed the redirect to a log');
    const job = this.checks.find(({id}) => request.url.startsWith(`/${id}?`));
    return {status: 200, headers: {'content-type': 'text/plain'}, body: job.log};
  }

  rateLimited(request, end) {
    const resource = resourceOf(request);
    const message = 'API rate limit exceeded';
    const headers = quotaHeaders(resource, 0, end);
    return resource === 'graphql'
      ? json(200, {errors: [{type: 'RATE_LIMITED', message}]}, headers)
      : json(403, {message}, headers);
  }

  // ---- Actions ----

  check(commit, name, state, description, log) {
    super.check(commit, name, state, description, log);
    // No status says "stopped".
    if (state === 'stopped') this.checks.at(-1).isJob = true;
  }

  hasStarted(job) {
    return job.state !== 'stopped' || Boolean(job.log);
  }

  attemptOf(job) {
    return this.checks.filter(
      ({commit, name, id}) => commit === job.commit && name === job.name && id <= job.id,
    ).length;
  }

  suiteOf(job) {
    const all = this.checks.filter(
      (other) => other.isJob && other.commit === job.commit && workflowOf(other) === workflowOf(job),
    );
    const jobs = [...new Map(all.map((other) => [other.name, other])).values()];
    const isBusy = jobs.some(({state, moreToCome}) => state === 'pending' || moreToCome);
    const conclusion = jobs.every(({state}) => state === 'passed') ? 'SUCCESS' : 'FAILURE';
    return {
      id: all[0].id,
      name: workflowOf(job),
      jobs,
      status: isBusy ? 'IN_PROGRESS' : 'COMPLETED',
      conclusion: isBusy ? null : conclusion,
    };
  }

  suites(commit) {
    const jobs = this.checks.filter((check) => check.isJob && (!commit || check.commit === commit));
    const broken = (this.settings.brokenWorkflows ?? []).map((name, index) => ({
      id: index + 2,
      name,
      jobs: [],
      status: 'COMPLETED',
      conclusion: 'STARTUP_FAILURE',
    }));
    return [
      ...new Map(jobs.map((job) => this.suiteOf(job)).map((suite) => [suite.id, suite])).values(),
      ...broken,
    ];
  }

  // ---- Rules ----

  reviewDecision(pull) {
    if (this.rulesFor(pull).approvals === 0) return null;
    if (this.verdicts(pull, 'changes_requested').some(({author}) => this.mayWrite(author)))
      return 'CHANGES_REQUESTED';
    return this.approvalsMissing(pull) > 0 ? 'REVIEW_REQUIRED' : 'APPROVED';
  }

  // [mergeStateStatus, the words of a refusal]
  #standing(pull) {
    const rules = this.rulesFor(pull);
    if (pull.state !== 'open' || pull.computing) return ['UNKNOWN', 'Pull Request is not mergeable'];
    if (!this.compared(pull).tree) return ['DIRTY', 'Pull Request has merge conflicts'];
    if (pull.draft) return ['DRAFT', 'Pull Request is still a draft'];
    if (rules.up_to_date && !rules.merge_queue && this.compared(pull).behind)
      return ['BEHIND', 'Head branch is out of date'];
    const checks = this.latestChecks(pull.head);
    const missing = rules.required_checks.find(
      (name) => checks.find((check) => check.name === name)?.state !== 'passed',
    );
    if (missing) return ['BLOCKED', `Required status check "${missing}" is expected.`];
    if (![null, 'APPROVED'].includes(this.reviewDecision(pull)))
      return ['BLOCKED', 'An approving review is required.'];
    if (this.settings.rulesets && pull.threads.some(({resolved}) => !resolved))
      return ['BLOCKED', 'A conversation must be resolved.'];
    return [checks.every(({state}) => state === 'passed') ? 'CLEAN' : 'UNSTABLE', null];
  }

  mergeState(pull) {
    return this.#standing(pull)[0];
  }

  obstacle(pull) {
    return this.#standing(pull)[1];
  }

  async label(person, number, name) {
    await pastSecondOf(this.issue(number).events.findLast(({type}) => type === 'edit')?.created ?? 0);
    super.label(person, number, name);
  }

  // For TestForge::special.
  graphqlPoints() {
    return this.#used.graphql;
  }
}

async function make(id) {
  const forge = await new GitHub().start(id, `maintainer/project-${id}`, 'ghp_');
  forge.storage = await forge.listen((request) => forge.serveLog(request));
  return forge;
}

module.exports = {make};
