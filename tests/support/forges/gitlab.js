// A stand-in for GitLab: its rules and its pipelines. Each commit that has checks has one pipeline.
'use strict';
const {json} = require('./common');
const {answerApi} = require('./gitlab_api');
const {StandIn} = require('./stand_in');

const limit = 2000;

function quotaHeaders(remaining, reset) {
  return {
    'ratelimit-limit': limit,
    'ratelimit-remaining': remaining,
    'ratelimit-reset': Math.ceil(reset / 1000),
  };
}

class GitLab extends StandIn {
  #used = 0;
  #mergedResults = new Map();

  // Issues and merge requests are numbered apart.
  nextNumber(isPull) {
    return (isPull ? this.allPulls : this.allIssues).length + 1;
  }

  headRef(number) {
    return `refs/merge-requests/${number}/head`;
  }

  urlOf(item) {
    return `${this.origin}/${this.repository}/-/${item.isPull ? 'merge_requests' : 'issues'}/${item.number}`;
  }

  answer(call) {
    if (!call.person) return json(401, {message: '401 Unauthorized'});
    const {status, value, text, headers} = answerApi(this, call);
    const whole =
      text === undefined
        ? json(status, value, headers)
        : {status, headers: {'content-type': 'text/plain'}, body: text};
    const answer = this.conditional(call.request, whole);
    Object.assign(answer.headers, quotaHeaders(limit - (++this.#used % (limit / 2)), Date.now() + 60_000));
    return answer;
  }

  rateLimited(request, end) {
    const headers = {
      ...quotaHeaders(0, end),
      'retry-after': Math.ceil((end - Date.now()) / 1000),
      'content-type': 'text/plain',
    };
    return {status: 429, headers, body: 'Retry later\n'};
  }

  // Records a violation if the text would run one. Only a whole fenced block is spared.
  screenForQuickActions(text = '') {
    const outsideCode = text
      .replaceAll('\r', '')
      .trim()
      .replace(/^```[^]*?\n```$/gm, '');
    const action = outsideCode.match(/^\/[a-z_]+(?=\s|$)/im);
    if (action) this.violate(`a text would run the quick action ${action[0]}`);
    return text;
  }

  // The words of a review are a comment.
  requestChanges(person, number, body) {
    this.addComment(this.pull(number), person, body);
    super.requestChanges(person, number, '');
  }

  pipelineOf(commit) {
    const checks = this.latestChecks(commit);
    if (checks.length === 0) return null;
    const states = checks
      .filter((check) => !check.allowFailure || check.state === 'pending')
      .map(({state}) => state);
    const [, status = 'success'] =
      [
        ['pending', 'running'],
        ['failed', 'failed'],
        ['manual', 'manual'],
        ['stopped', 'canceled'],
      ].find(([state]) => states.includes(state)) ?? [];
    const {id} = this.checks.find((check) => check.commit === commit);
    return {id, commit, status, checks, updated: Math.max(...checks.map(({created}) => created))};
  }

  // Until a new head has a pipeline, the one before is still shown.
  headPipeline(pull) {
    const pipeline = pull.heads.map((head) => this.pipelineOf(head)).findLast(Boolean);
    if (!pipeline) return null;
    const {branch} = this.allPulls.find(({heads}) => heads.includes(pipeline.commit));
    if (!this.settings.mergedResults) return {...pipeline, ref: branch};
    if (!this.#mergedResults.has(pipeline.id))
      this.#mergedResults.set(pipeline.id, this.mergeCommit(pull, 'merge', 'Test', pipeline.commit));
    return {
      ...pipeline,
      commit: this.#mergedResults.get(pipeline.id),
      ref: `refs/merge-requests/${pull.number}/merge`,
    };
  }

  // `detailed_merge_status`, unless that is "mergeable". No job can be required by name, only the whole
  // pipeline.
  obstacle(pull) {
    const rules = this.rulesFor(pull);
    if (pull.state !== 'open') return 'not_open';
    if (pull.status) return pull.status;
    if (pull.draft) return 'draft_status';
    if (!this.compared(pull).tree) return 'conflict';
    if (rules.up_to_date && this.compared(pull).behind) return 'need_rebase';
    const pipeline = this.pipelineOf(pull.head)?.status;
    if (rules.required_checks.length > 0 && pipeline !== 'success')
      return pipeline === 'running' ? 'ci_still_running' : 'ci_must_pass';
    if (rules.approvals > 0 && this.verdicts(pull, 'changes_requested').length > 0)
      return 'requested_changes';
    return this.approvalsMissing(pull) > 0 ? 'not_approved' : null;
  }
}

// It is in a group within a group.
const make = (id) => new GitLab().start(id, `maintainer/team/project-${id}`, 'glpat-');

module.exports = {make};
