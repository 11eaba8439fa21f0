// The stand-in's state, as GitLab's API shows it.
'use strict';
const {people} = require('./common');

const projectId = 7;
const time = (moment) => new Date(moment).toISOString();
const user = (username) => ({id: people.indexOf(username) + 1, username, name: username, state: 'active'});
const statuses = {
  pending: 'running',
  passed: 'success',
  failed: 'failed',
  stopped: 'canceled',
  manual: 'manual',
};
const systemWords = {
  edit: 'changed the description',
  rename: 'changed title from **a** to **b**',
  approved: 'approved this merge request',
  changes_requested: 'requested changes',
};

function written({id, author, created, updated}) {
  return {id, author: user(author), created_at: time(created), updated_at: time(updated)};
}

function note(comment, more = {}) {
  return {
    ...written(comment),
    body: comment.body,
    type: null,
    system: false,
    resolvable: false,
    internal: false,
    ...more,
  };
}

function threadOf({id, path, resolved, comments}) {
  const position = {position_type: 'text', new_path: path, old_path: path, new_line: 1, old_line: null};
  const notes = comments.map((comment) =>
    note(comment, {type: 'DiffNote', resolvable: true, resolved, position}),
  );
  return {id: `d${id}`, individual_note: false, notes};
}

function discussions(item) {
  const system = [...item.events, ...item.reviews]
    .map((event) => note(event, {system: true, body: systemWords[event.type ?? event.stance]}))
    .filter(({body}) => body);
  const single = [...item.comments.map((comment) => note(comment)), ...system];
  return [
    ...single.map((it) => ({id: `d${it.id}`, individual_note: true, notes: [it]})),
    ...item.threads.map(threadOf),
  ].sort((a, b) => a.notes[0].id - b.notes[0].id);
}

function issueOf(forge, item) {
  return {
    ...written(item),
    iid: item.number,
    project_id: projectId,
    title: item.title,
    description: item.body || null,
    state: item.state === 'open' ? 'opened' : item.state,
    labels: item.labels.toSorted(),
    web_url: forge.urlOf(item),
    references: {short: `${item.isPull ? '!' : '#'}${item.number}`},
  };
}

function pullOf(forge, pull) {
  const reviewers = new Set(pull.reviews.map(({author}) => author));
  return {
    ...issueOf(forge, pull),
    title: (pull.draft ? 'Draft: ' : '') + pull.title,
    draft: pull.draft,
    sha: pull.head,
    source_branch: pull.branch,
    target_branch: pull.base,
    source_project_id: pull.fork ? projectId + 1 : projectId,
    target_project_id: projectId,
    merge_commit_sha: pull.mergeCommit ?? null,
    squash_commit_sha: pull.squashCommit ?? null,
    merge_user: pull.mergedBy ? user(pull.mergedBy) : null,
    reviewers: [...reviewers].map(user),
  };
}

function pipelineOf(forge, {id, commit, status, ref, updated}) {
  const web_url = `${forge.origin}/${forge.repository}/-/pipelines/${id}`;
  return {
    id,
    project_id: projectId,
    sha: commit,
    ref,
    status,
    web_url,
    updated_at: time(updated),
    yaml_errors: null,
  };
}

// A list has less than this.
function wholePull(forge, pull) {
  const pipeline = forge.headPipeline(pull);
  return {
    ...pullOf(forge, pull),
    detailed_merge_status: forge.obstacle(pull) ?? 'mergeable',
    has_conflicts: pull.state === 'open' && !forge.compared(pull).tree,
    head_pipeline: pipeline ? {...pipelineOf(forge, pipeline), ...pull.pipeline} : null,
  };
}

function statusOf(check) {
  const {id, name, commit: sha, description} = check;
  return {
    id,
    name,
    sha,
    status: statuses[check.state],
    description: description || null,
    allow_failure: Boolean(check.allowFailure),
    target_url: null,
  };
}

// A job has no description, only a reason for its failure.
function jobOf(forge, job) {
  const {id, name, status, allow_failure} = statusOf(job);
  const reason = job.description ? job.description.replaceAll(' ', '_') : 'script_failure';
  return {
    id,
    name,
    status,
    allow_failure,
    failure_reason: status === 'failed' ? reason : undefined,
    started_at: job.neverStarted || status === 'manual' ? null : time(job.created),
    web_url: `${forge.origin}/${forge.repository}/-/jobs/${id}`,
    pipeline: {id: forge.pipelineOf(job.commit).id, project_id: projectId},
    downstream_pipeline: job.child ? pipelineOf(forge, forge.pipelineOf(job.child)) : undefined,
  };
}

module.exports = {
  discussions,
  issueOf,
  jobOf,
  note,
  projectId,
  pullOf,
  statusOf,
  threadOf,
  time,
  user,
  wholePull,
};
