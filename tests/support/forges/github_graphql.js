// The GraphQL API of the stand-in for GitHub, run on GitHub's own schema.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const graphql = require('graphql');
const {time} = require('./github_rest');

const file = path.join(process.env.NODE_PATH, '@octokit/graphql-schema/schema.graphql');
const schema = graphql.buildSchema(fs.readFileSync(file, 'utf8'), {assumeValid: true, noLocation: true});
const conclusions = {passed: 'SUCCESS', failed: 'FAILURE', stopped: 'CANCELLED'};
const statusStates = {pending: 'PENDING', passed: 'SUCCESS', failed: 'FAILURE'};

function fail(type, message) {
  throw Object.assign(new Error(message), {type});
}

const sizeOf = (field) =>
  Number(field.arguments.find(({name}) => ['first', 'last'].includes(name.value))?.value.value);

// GitHub wants this, though its schema cannot say so.
const boundedConnections = (context) => ({
  Field(field) {
    const isConnection = graphql.getNamedType(context.getType())?.name.endsWith('Connection');
    if (isConnection && !(sizeOf(field) >= 1 && sizeOf(field) <= 100)) {
      context.reportError(new graphql.GraphQLError(`${field.name.value} needs first or last, from 1 to 100`));
    }
  },
});

// As GitHub reckons them: the requests that every connection would take if all were full, and the nodes.
function costOf(document) {
  const cost = {requests: 0, nodes: 0};
  const walk = (node, parents) => {
    for (const part of node.selectionSet?.selections ?? []) {
      const size = part.kind === 'Field' && sizeOf(part);
      if (size) Object.assign(cost, {requests: cost.requests + parents, nodes: cost.nodes + parents * size});
      const fragment =
        part.kind === 'FragmentSpread' &&
        document.definitions.find(({name}) => name?.value === part.name.value);
      walk(fragment || part, parents * (size || 1));
    }
  };
  walk(graphql.getOperationAST(document), 1);
  return cost;
}

function connection(items, convert) {
  return ({first, last, after}) => {
    const start = last ? Math.max(0, items.length - last) : Number(after ?? 0);
    const end = last ? items.length : start + first;
    const pageInfo = {hasNextPage: end < items.length, endCursor: String(end)};
    return {totalCount: items.length, pageInfo, nodes: items.slice(start, end).map(convert)};
  };
}

const actor = (login) => ({
  __typename: login.endsWith('[bot]') ? 'Bot' : 'User',
  login: login.replace('[bot]', ''),
});

function written(type, {id, author, body, created, updated}) {
  const times = {createdAt: time(created), updatedAt: time(updated)};
  return {__typename: type, id: `${type}:${id}`, databaseId: id, author: actor(author), body, ...times};
}

class Root {
  #forge;
  #person;

  constructor(forge, person) {
    this.#forge = forge;
    this.#person = person;
  }

  #item(type, item) {
    const {number, title} = item;
    const labels = connection(item.labels, (name) => ({name}));
    return {
      ...written(type, item),
      number,
      title,
      labels,
      url: this.#forge.urlOf(item),
      state: item.state.toUpperCase(),
    };
  }

  #issue(issue) {
    const types = {
      label: ['LABELED_EVENT', 'LabeledEvent'],
      rename: ['RENAMED_TITLE_EVENT', 'RenamedTitleEvent'],
    };
    const edit = issue.events.findLast(({type}) => type === 'edit');
    const event = (it) => ({
      ...written(types[it.type][1], it),
      actor: actor(it.author),
      label: {name: it.label},
    });
    return {
      ...this.#item('Issue', issue),
      lastEditedAt: edit ? time(edit.created) : null,
      timelineItems: (given) =>
        connection(
          issue.events.filter(({type}) => given.itemTypes.includes(types[type]?.[0])),
          event,
        )(given),
    };
  }

  #suite(suite) {
    const workflowRun = {
      event: 'pull_request',
      url: `${this.#forge.origin}/runs/${suite.id}`,
      workflow: {id: suite.name, name: suite.name},
    };
    return {
      databaseId: suite.id,
      status: suite.status,
      conclusion: suite.conclusion,
      app: {slug: 'github-actions'},
      workflowRun,
    };
  }

  #check(check) {
    const {id, name, description, state} = check;
    const url = `${this.#forge.origin}/checks/${id}`;
    if (!check.isJob) {
      const fields = {
        context: name,
        state: statusStates[state],
        description,
        targetUrl: url,
        createdAt: time(check.created),
      };
      return {__typename: 'StatusContext', id: `StatusContext:${id}`, ...fields};
    }
    const started = this.#forge.hasStarted(check);
    return {
      __typename: 'CheckRun',
      id: `CheckRun:${id}`,
      databaseId: id,
      name,
      title: null,
      detailsUrl: url,
      status: state === 'pending' ? 'IN_PROGRESS' : 'COMPLETED',
      // A job that was refused, as for an unpaid bill, has failed with no steps.
      conclusion: !started && description ? 'FAILURE' : (conclusions[state] ?? null),
      checkSuite: () => this.#suite(this.#forge.suiteOf(check)),
      steps: connection(started ? [{}] : [], (step) => step),
      annotations: connection(description ? [description] : [], (message) => ({
        annotationLevel: 'FAILURE',
        message,
      })),
    };
  }

  // The runs that others have replaced are still listed.
  #rollup(oid) {
    const latest = this.#forge.latestChecks(oid);
    const all = this.#forge.checks.filter(
      (check) => check.commit === oid && (check.isJob || latest.includes(check)),
    );
    const contexts = connection(all, (check) => this.#check(check));
    return all.length > 0
      ? {__typename: 'StatusCheckRollup', id: `StatusCheckRollup:${oid}`, contexts}
      : null;
  }

  #commit(oid) {
    const idleApp = {
      databaseId: 1,
      status: 'QUEUED',
      conclusion: null,
      app: {slug: 'some-app'},
      workflowRun: null,
    };
    const suites = [idleApp, ...this.#forge.suites(oid).map((suite) => this.#suite(suite))];
    const checkSuites = connection(suites, (suite) => suite);
    return {
      __typename: 'Commit',
      id: `Commit:${oid}`,
      oid,
      statusCheckRollup: this.#rollup(oid),
      checkSuites,
    };
  }

  #thread(thread) {
    const {id, path: place, resolved} = thread;
    const comments = connection(thread.comments, (it) => ({
      ...written('PullRequestReviewComment', it),
      state: 'SUBMITTED',
    }));
    const __typename = 'PullRequestReviewThread';
    return {
      __typename,
      id: `${__typename}:${id}`,
      path: place,
      isResolved: resolved,
      line: 1,
      originalLine: 1,
      comments,
    };
  }

  #pull(pull) {
    const forge = this.#forge;
    const review = (it) => ({
      ...written('PullRequestReview', it),
      state: it.stance.toUpperCase(),
      submittedAt: time(it.created),
    });
    return {
      ...this.#item('PullRequest', pull),
      headRefOid: pull.head,
      headRefName: pull.branch,
      baseRefName: pull.base,
      baseRef: {refUpdateRule: null},
      isCrossRepository: Boolean(pull.fork),
      isDraft: pull.draft,
      mergeCommit: pull.mergeCommit ? {oid: pull.mergeCommit} : null,
      mergedBy: pull.mergedBy ? actor(pull.mergedBy) : null,
      mergeable:
        pull.state !== 'open' || pull.computing
          ? 'UNKNOWN'
          : forge.compared(pull).tree
            ? 'MERGEABLE'
            : 'CONFLICTING',
      mergeStateStatus: forge.mergeState(pull),
      reviewDecision: forge.reviewDecision(pull),
      isMergeQueueEnabled: Boolean(forge.rulesFor(pull).merge_queue),
      isInMergeQueue: Boolean(pull.queued),
      totalCommentsCount: pull.comments.length + pull.threads.flatMap((thread) => thread.comments).length,
      comments: connection(pull.comments, (it) => written('IssueComment', it)),
      reviews: connection(pull.reviews, review),
      reviewThreads: connection(pull.threads, (it) => this.#thread(it)),
      commits: connection([pull.head], (oid) => ({commit: this.#commit(oid)})),
    };
  }

  #find(items, id) {
    return (
      items.find((item) => String(item.id) === id.split(':')[1]) ??
      fail('NOT_FOUND', `Could not resolve to a node with the global id of '${id}'`)
    );
  }

  #threadOf(id) {
    return this.#find(
      this.#forge.allPulls.flatMap((pull) => pull.threads),
      id,
    );
  }

  viewer() {
    return actor(this.#person);
  }

  repository({owner, name}) {
    const forge = this.#forge;
    if (`${owner}/${name}` !== forge.repository) fail('NOT_FOUND', 'Could not resolve to a Repository');
    const numbered = (items, number) =>
      items.find((item) => item.number === number) ?? fail('NOT_FOUND', `Could not resolve ${number}`);
    return {
      issue: ({number}) => this.#issue(numbered(forge.allIssues, number)),
      pullRequest: ({number}) => this.#pull(numbered(forge.allPulls, number)),
      issues: (given) => {
        const own = forge.allIssues.filter(({author}) => author === given.filterBy.createdBy);
        return connection(given.orderBy.direction === 'DESC' ? own.toReversed() : own, (issue) =>
          this.#issue(issue),
        )(given);
      },
    };
  }

  node({id}) {
    const [type, key] = id.split(':');
    return {
      PullRequest: () => this.#pull(this.#find(this.#forge.allPulls, id)),
      PullRequestReviewThread: () => this.#thread(this.#threadOf(id)),
      CheckRun: () => this.#check(this.#find(this.#forge.checks, id)),
      Commit: () => this.#commit(key),
      StatusCheckRollup: () => this.#rollup(key),
    }[type]();
  }

  nodes({ids}) {
    return ids.map((id) => this.node({id}));
  }

  #done() {
    return {clientMutationId: null};
  }

  markPullRequestReadyForReview({input}) {
    Object.assign(this.#find(this.#forge.allPulls, input.pullRequestId), {
      draft: false,
      updated: this.#forge.now(),
    });
    return this.#done();
  }

  enqueuePullRequest({input}) {
    const pull = this.#find(this.#forge.allPulls, input.pullRequestId);
    if (!this.#forge.mayWrite(this.#person)) fail('FORBIDDEN', 'Must have push access');
    if (!this.#forge.rulesFor(pull).merge_queue) fail('UNPROCESSABLE', 'There is no merge queue');
    if (pull.queued) fail('UNPROCESSABLE', 'Pull request is already in the queue');
    const obstacle = input.expectedHeadOid === pull.head ? this.#forge.obstacle(pull) : 'Head has changed';
    if (obstacle) fail('UNPROCESSABLE', obstacle);
    pull.queued = this.#person;
    return this.#done();
  }

  dequeuePullRequest({input}) {
    const pull = this.#find(this.#forge.allPulls, input.id);
    if (!pull.queued) fail('UNPROCESSABLE', 'Pull request is not in the queue');
    pull.queued = false;
    return this.#done();
  }

  addPullRequestReviewThreadReply({input}) {
    const thread = this.#threadOf(input.pullRequestReviewThreadId);
    thread.comments.push(this.#forge.written(this.#person, input.body));
    this.#forge.addReview(
      this.#forge.allPulls.find((pull) => pull.threads.includes(thread)),
      this.#person,
      'commented',
    );
    return this.#done();
  }

  // This does not move the pull request's time of change.
  resolveReviewThread({input}) {
    this.#threadOf(input.threadId).resolved = true;
    return this.#done();
  }
}

function fieldResolver(source, given, context, info) {
  if (!(info.fieldName in source))
    throw new Error(`the stand-in has no ${info.parentType}.${info.fieldName}`);
  return graphql.defaultFieldResolver(source, given, context, info);
}

const checked = new Map();

// Returns {value, points}.
function answerGraphql(forge, {text, person}) {
  const {query, variables, ...unknown} = JSON.parse(text);
  for (const key of Object.keys(unknown)) forge.violate(`GraphQL: unknown key ${key}`);
  if (!checked.has(query)) {
    const document = graphql.parse(query);
    checked.set(query, {
      document,
      errors: graphql.validate(schema, document, [...graphql.specifiedRules, boundedConnections]),
    });
  }
  const {document, errors: invalid} = checked.get(query);
  const {requests, nodes} = costOf(document);
  if (nodes > 500_000) forge.violate(`GraphQL: ${nodes} nodes are too many`);
  if (nodes > (forge.settings.nodesInTime ?? Infinity))
    return {status: 502, value: {message: 'timeout'}, points: 1};
  const rootValue = new Root(forge, person);
  const {data, errors = []} =
    invalid.length > 0
      ? {errors: invalid}
      : graphql.executeSync({schema, document, rootValue, variableValues: variables, fieldResolver});
  for (const error of errors.filter(({originalError}) => !originalError?.type))
    forge.violate(`GraphQL: ${error.message}`);
  const shown = errors.map((error) => ({
    type: error.originalError?.type,
    path: error.path,
    message: error.message,
  }));
  return {
    status: 200,
    value: {data, errors: shown.length > 0 ? shown : undefined},
    points: Math.max(1, Math.round(requests / 100)),
  };
}

module.exports = {answerGraphql};
