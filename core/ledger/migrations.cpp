#include "ledger/migrations.hpp"

#include <array>

namespace drudge {
namespace {

// Times are milliseconds since 1970, money is micro-dollars, and lists and records are JSON.
constexpr std::string_view first_schema = R"sql(
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE projects (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE COLLATE NOCASE, root TEXT NOT NULL UNIQUE
);

CREATE TABLE tasks (
  serial INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE COLLATE NOCASE,
  project_id INTEGER REFERENCES projects,
  status TEXT NOT NULL CHECK (status IN
    ('INBOX', 'READY', 'IN_PROGRESS', 'REVIEW', 'ACCEPTED', 'DONE', 'BLOCKED', 'CANCELLED')),
  phase TEXT, title TEXT, kind TEXT, priority INTEGER, place INTEGER, line_place INTEGER, attempts INTEGER,
  stagnant INTEGER, holds_scope INTEGER, early INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER, updated_at INTEGER, token_budget INTEGER, owner TEXT, seed_key TEXT,
  parent TEXT COLLATE NOCASE, ticket TEXT, base TEXT, agent TEXT, model TEXT, repos TEXT, scope TEXT, tags TEXT,
  depends_on TEXT, reason TEXT, conversation TEXT, "order" TEXT, summary TEXT,
  acceptance_criteria TEXT, objective TEXT, acceptance TEXT, description TEXT
);
CREATE UNIQUE INDEX tasks_by_seed ON tasks (seed_key) WHERE seed_key != '';
CREATE INDEX tasks_by_project ON tasks (project_id);
CREATE INDEX tasks_by_status ON tasks (status);
CREATE INDEX tasks_by_project_status ON tasks (project_id, status);
CREATE INDEX tasks_by_parent ON tasks (parent) WHERE parent IS NOT NULL;
CREATE INDEX tasks_in_queue ON tasks (priority, place) WHERE status = 'READY' AND NOT early;
CREATE INDEX tasks_in_project_queue ON tasks (project_id, priority, place) WHERE status = 'READY' AND NOT early;
CREATE INDEX tasks_between_sessions ON tasks (updated_at) WHERE phase IN ('verifying', 'retrying', 'merging');
CREATE INDEX tasks_in_line ON tasks (line_place) WHERE line_place IS NOT NULL;

CREATE TABLE task_counts (
  project_id INTEGER, status TEXT, count INTEGER NOT NULL, PRIMARY KEY (project_id, status)
) WITHOUT ROWID;
CREATE TRIGGER count_added AFTER INSERT ON tasks BEGIN
  INSERT INTO task_counts VALUES (ifnull(new.project_id, 0), new.status, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER count_removed AFTER DELETE ON tasks BEGIN
  UPDATE task_counts SET count = count - 1 WHERE project_id = ifnull(old.project_id, 0) AND status = old.status;
END;
CREATE TRIGGER count_moved AFTER UPDATE OF status, project_id ON tasks BEGIN
  UPDATE task_counts SET count = count - 1 WHERE project_id = ifnull(old.project_id, 0) AND status = old.status;
  INSERT INTO task_counts VALUES (ifnull(new.project_id, 0), new.status, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;

-- Indexes of tasks.depends_on, and of the scope keys of open Tasks with every path above them. A Task is `early`
-- while it depends on one that has no checked work yet, which keeps it out of the queue's indexes.
CREATE TABLE dependencies (
  task_id TEXT COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE, needs TEXT COLLATE NOCASE,
  PRIMARY KEY (task_id, needs)
) WITHOUT ROWID;
CREATE INDEX dependants ON dependencies (needs);
CREATE TABLE scope_paths (
  task_id TEXT COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE, key TEXT, path TEXT, whole INTEGER, held INTEGER,
  PRIMARY KEY (task_id, key, path)
) WITHOUT ROWID;
CREATE INDEX held_paths ON scope_paths (path, whole) WHERE held;

CREATE TABLE changes (
  task_id TEXT NOT NULL COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE,
  repository TEXT NOT NULL, branch TEXT, base_branch TEXT, base TEXT, head TEXT, parked TEXT, polished INTEGER,
  verified TEXT, onto TEXT, candidate TEXT, candidate_verified INTEGER, merged TEXT, stacked_on TEXT,
  UNIQUE (task_id, repository)
);
CREATE INDEX changes_by_branch ON changes (branch);

CREATE TABLE kept (
  task_id TEXT NOT NULL COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE,
  repository TEXT, ref TEXT, "commit" TEXT, why TEXT,
  UNIQUE (task_id, repository, ref) ON CONFLICT REPLACE
);

CREATE TABLE decisions (
  task_id TEXT NOT NULL COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE,
  decision TEXT, actor TEXT, reason TEXT, heads TEXT, created INTEGER
);
CREATE INDEX decisions_by_task ON decisions (task_id);

CREATE TABLE sessions (
  serial INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE COLLATE NOCASE,
  task_id TEXT NOT NULL COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE,
  number INTEGER NOT NULL, kind TEXT, outcome TEXT, harness TEXT, agent_session_id TEXT, run_dir TEXT, slot INTEGER,
  supervisor_pid INTEGER, exit_code INTEGER, turns INTEGER, duration INTEGER, tokens INTEGER, cost_usd INTEGER,
  cost_estimated INTEGER, unpriced_tokens INTEGER, metered_to INTEGER, started_at INTEGER, ended_at INTEGER,
  phase_before TEXT, attempt_limit INTEGER, attribution TEXT, subject TEXT, checked TEXT, refusal TEXT, error TEXT,
  owner TEXT, lease_until INTEGER, progress TEXT, stagnant INTEGER, collected INTEGER,
  model TEXT, by_model TEXT, ceilings TEXT, allowance INTEGER, dispatched INTEGER, last_message TEXT,
  UNIQUE (task_id, number)
);
CREATE UNIQUE INDEX one_working_session ON sessions (task_id) WHERE outcome = 'working';

CREATE INDEX leases ON sessions (lease_until) WHERE outcome = 'working';

CREATE TABLE checkpoints (
  id INTEGER PRIMARY KEY, session_id TEXT NOT NULL COLLATE NOCASE REFERENCES sessions (id) ON DELETE CASCADE,
  task_id TEXT COLLATE NOCASE, tokens INTEGER, created INTEGER, evidence_hash TEXT, substance TEXT, summary TEXT,
  next_step TEXT, evidence TEXT
);
CREATE INDEX checkpoints_by_session ON checkpoints (session_id, substance);
CREATE INDEX checkpoints_by_task ON checkpoints (task_id);

CREATE TABLE failures (
  task_id TEXT NOT NULL COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE,
  session_id TEXT, category TEXT, fingerprint TEXT, created INTEGER, summary TEXT
);
CREATE INDEX failures_by_task ON failures (task_id);
CREATE TABLE failure_groups (
  fingerprint TEXT PRIMARY KEY, category TEXT, occurrences INTEGER, last_seen INTEGER, summary TEXT
);
CREATE INDEX failure_groups_by_time ON failure_groups (last_seen, fingerprint);

-- What a Session spent on a model in the quarter of an hour from `created` on, which lies within one day in every
-- time zone. What was spent stays spent, so these outlive their Task and their project.
CREATE TABLE usage (
  created INTEGER, session_id TEXT, model TEXT, project_id INTEGER, task_id TEXT, harness TEXT,
  tokens INTEGER NOT NULL, cost_usd INTEGER NOT NULL, unpriced_tokens INTEGER NOT NULL,
  PRIMARY KEY (created, session_id, model)
) WITHOUT ROWID;
CREATE TABLE usage_totals (
  project_id INTEGER PRIMARY KEY, metered_tokens INTEGER, declared_tokens INTEGER, cost_usd INTEGER
);

CREATE TABLE drudgers (
  project_id INTEGER NOT NULL REFERENCES projects, slot INTEGER NOT NULL, port INTEGER NOT NULL UNIQUE,
  repositories TEXT, harness TEXT, sandbox TEXT,
  session_id TEXT UNIQUE COLLATE NOCASE REFERENCES sessions (id),
  last_session_id TEXT, last_task_id TEXT, sandbox_health TEXT, workspace_health TEXT, agent_health TEXT,
  checked_at INTEGER,
  PRIMARY KEY (project_id, slot)
);

CREATE TABLE events (
  seq INTEGER PRIMARY KEY AUTOINCREMENT, type TEXT NOT NULL, task_id TEXT COLLATE NOCASE, created INTEGER NOT NULL,
  data TEXT NOT NULL
);
CREATE INDEX events_by_task ON events (task_id);
CREATE TRIGGER events_stay BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'the event log is append-only'); END;
CREATE TRIGGER events_remain BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'the event log is append-only'); END;
)sql";

constexpr std::string_view context_schema = R"sql(
CREATE TABLE contexts (hash TEXT PRIMARY KEY, bytes INTEGER NOT NULL, body TEXT NOT NULL);
CREATE TABLE task_context (
  task_id TEXT COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE, hash TEXT REFERENCES contexts,
  source TEXT NOT NULL, priority INTEGER NOT NULL, expires INTEGER,
  PRIMARY KEY (task_id, hash)
) WITHOUT ROWID;
CREATE INDEX task_context_by_hash ON task_context (hash);
CREATE TRIGGER context_detached AFTER DELETE ON task_context BEGIN
  DELETE FROM contexts WHERE hash = old.hash AND NOT EXISTS (SELECT 1 FROM task_context WHERE hash = old.hash);
END;

CREATE TABLE profiles (
  id TEXT PRIMARY KEY COLLATE NOCASE, kinds TEXT, context_limit INTEGER, cost TEXT, harness TEXT, model TEXT,
  verified_until INTEGER
);

CREATE TABLE handoffs (
  serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
  task_id TEXT NOT NULL COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE,
  session_id TEXT, created INTEGER, sandbox TEXT, manifest TEXT, packet TEXT
);
CREATE INDEX handoffs_by_task ON handoffs (task_id);
)sql";

constexpr std::string_view scheduler_schema = R"sql(
CREATE TABLE latches (
  harness TEXT PRIMARY KEY, kind TEXT, message TEXT, since INTEGER, struck_at INTEGER, until INTEGER, strikes INTEGER,
  reported INTEGER
);
CREATE TABLE gauges (
  harness TEXT, "window" TEXT, used REAL, reset_at INTEGER, seen_at INTEGER, PRIMARY KEY (harness, "window")
);

-- Two heads that git cannot merge. A row counts while both are still the heads, and goes when either Task closes.
CREATE TABLE clashes (
  task_id TEXT COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE,
  other_id TEXT COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE,
  repository TEXT, head TEXT, other_head TEXT, files TEXT,
  PRIMARY KEY (task_id, other_id, repository) ON CONFLICT REPLACE
);
CREATE INDEX clashes_by_other ON clashes (other_id);

CREATE TABLE notifications (
  seq INTEGER PRIMARY KEY AUTOINCREMENT, created INTEGER NOT NULL, event TEXT NOT NULL, key TEXT NOT NULL UNIQUE,
  text TEXT, task_id TEXT, harness TEXT
);
)sql";

constexpr std::string_view delivery_schema = R"sql(
CREATE TABLE deliveries (
  notifier TEXT PRIMARY KEY, seq INTEGER NOT NULL, events TEXT, failures INTEGER, tried_at INTEGER, retry_at INTEGER,
  error TEXT
) WITHOUT ROWID;
CREATE INDEX notifications_by_time ON notifications (created);

-- Both are kept for 40 days, so that a key which names a month is raised once.
CREATE TRIGGER prune_notifications AFTER INSERT ON notifications BEGIN
  DELETE FROM notifications WHERE created < new.created - 40 * 86400000;
  DELETE FROM deliveries WHERE tried_at < new.created - 40 * 86400000;
END;
)sql";

constexpr std::string_view forge_schema = R"sql(
ALTER TABLE changes ADD COLUMN remote TEXT NOT NULL DEFAULT '';
ALTER TABLE changes ADD COLUMN pushed TEXT NOT NULL DEFAULT '';
-- Tells this ledger's writing on a forge from another's.
INSERT INTO counters VALUES ('installation', abs(random() / 2));

CREATE TABLE forges (url TEXT PRIMARY KEY, blocked_until INTEGER, signature TEXT);
CREATE TABLE polls (
  project_id INTEGER PRIMARY KEY REFERENCES projects ON DELETE CASCADE, next_at INTEGER, seen_event INTEGER, urls TEXT,
  trouble TEXT, troubled_since INTEGER
);

CREATE TABLE issues (
  project_id INTEGER REFERENCES projects ON DELETE CASCADE, repository TEXT, number INTEGER, url TEXT COLLATE NOCASE,
  task_id TEXT UNIQUE COLLATE NOCASE REFERENCES tasks (id) ON DELETE SET NULL, is_open INTEGER, was_asking INTEGER,
  was_queued INTEGER,  updated_at INTEGER, text_hash TEXT,
  PRIMARY KEY (project_id, repository, number)
);
CREATE INDEX issues_by_url ON issues (url);

CREATE TABLE pulls (
  task_id TEXT NOT NULL COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE, repository TEXT, branch TEXT,
  number INTEGER, url TEXT COLLATE NOCASE, care TEXT, state TEXT, tracked INTEGER, from_fork INTEGER, auto_merge INTEGER,
  text_hash TEXT, pushed_at INTEGER, ci TEXT, green_since INTEGER, reruns TEXT, enqueued INTEGER, merge_tries INTEGER,
  updates INTEGER, remarks TEXT,
  UNIQUE (task_id, repository, branch)
);
CREATE INDEX pulls_in_care ON pulls (task_id) WHERE care != 'settled';
CREATE INDEX pulls_by_url ON pulls (url);
CREATE INDEX tasks_awaiting_ci ON tasks (project_id) WHERE phase = 'ci_running';

CREATE TABLE displays (
  task_id TEXT PRIMARY KEY COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE, repository TEXT, "on" TEXT,
  number INTEGER, comment_id TEXT, text TEXT, labels TEXT, heard TEXT
);

CREATE TABLE effects (
  key TEXT NOT NULL UNIQUE, state TEXT, repository TEXT, number INTEGER, body TEXT, result TEXT, sent_at INTEGER
);
CREATE INDEX queued_comments ON effects (repository) WHERE state != 'published';
)sql";

constexpr std::string_view pass_schema = R"sql(
DROP INDEX tasks_between_sessions;
CREATE INDEX tasks_between_sessions ON tasks (updated_at) WHERE phase IN ('planning', 'verifying', 'retrying', 'merging');
CREATE TABLE passes (
  serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
  task_id TEXT NOT NULL COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE,
  session_id TEXT UNIQUE COLLATE NOCASE, kind TEXT, state TEXT, harness TEXT, model TEXT, fix INTEGER, queue INTEGER,
  by_person INTEGER, truncated INTEGER, sent INTEGER, created INTEGER, basis TEXT, heads TEXT, error TEXT,
  question TEXT, terms TEXT, answer TEXT
);
CREATE INDEX passes_by_task ON passes (task_id);
)sql";

constexpr std::string_view recency_schema = R"sql(
CREATE INDEX tasks_by_phase ON tasks (status, phase, updated_at);
CREATE INDEX tasks_by_change ON tasks (status, updated_at);
CREATE INDEX tasks_by_project_change ON tasks (project_id, status, updated_at);
)sql";

constexpr std::string_view prompt_schema = R"sql(
ALTER TABLE sessions ADD COLUMN prompt_version TEXT NOT NULL DEFAULT '';
CREATE INDEX sessions_by_prompt ON sessions (prompt_version);
CREATE TABLE prompts (
  project_id INTEGER REFERENCES projects ON DELETE CASCADE, name TEXT, number INTEGER, text TEXT, actor TEXT, note TEXT,
  created INTEGER,
  PRIMARY KEY (project_id, name, number)
);

CREATE TABLE adrs (
  id INTEGER PRIMARY KEY, task_id TEXT NOT NULL COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE,
  repository TEXT, path TEXT, blob TEXT, title TEXT, state TEXT, actor TEXT, reason TEXT, created INTEGER, decided INTEGER,
  sent_back INTEGER, text TEXT
);
CREATE INDEX adrs_by_task ON adrs (task_id);

CREATE TABLE hook_causes (
  serial INTEGER PRIMARY KEY, project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
  task_id TEXT NOT NULL COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE, session_id TEXT, repository TEXT
);
CREATE TRIGGER session_settled AFTER UPDATE OF outcome ON sessions
WHEN old.outcome = 'working' AND new.outcome != 'working' BEGIN
  INSERT INTO hook_causes SELECT NULL, project_id, id, new.id, NULL FROM tasks
  WHERE id = new.task_id AND project_id IS NOT NULL;
END;
CREATE TRIGGER change_merged AFTER INSERT ON events WHEN new.type = 'merge.landed' BEGIN
  INSERT INTO hook_causes SELECT NULL, project_id, tasks.id, NULL, key FROM tasks, json_each(new.data, '$.commits')
  WHERE tasks.id = new.task_id AND project_id IS NOT NULL;
END;
CREATE TABLE hook_runs (
  id INTEGER PRIMARY KEY, project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE, hook TEXT, "on" TEXT,
  task_id TEXT, key TEXT, state TEXT, exit_code INTEGER, created INTEGER, facts TEXT, output TEXT
);
CREATE INDEX hook_runs_owed ON hook_runs (project_id) WHERE state IN ('waiting', 'running');
CREATE INDEX hook_runs_by_hook ON hook_runs (project_id, hook);

ALTER TABLE tasks ADD COLUMN candidate_of TEXT COLLATE NOCASE;
CREATE INDEX candidates ON tasks (candidate_of) WHERE candidate_of IS NOT NULL;
CREATE INDEX tasks_comparing ON tasks (id) WHERE phase = 'comparing';
)sql";

constexpr std::string_view shipping_schema = R"sql(
-- What was shipped stays shipped, so these three outlive their Tasks.
CREATE TABLE landings (
  project_id INTEGER REFERENCES projects ON DELETE CASCADE, repository TEXT, branch TEXT, "commit" TEXT, task_id TEXT,
  created INTEGER, followed INTEGER, release_at INTEGER,
  PRIMARY KEY (project_id, repository, branch)
);
CREATE TABLE deployments (
  project_id INTEGER REFERENCES projects ON DELETE CASCADE, name TEXT, "commit" TEXT, repository TEXT, branch TEXT,
  task_id TEXT, merged_at INTEGER, state TEXT, url TEXT, reason TEXT, fix_task_id TEXT, next_at INTEGER,
  UNIQUE (project_id, name, "commit")
);
CREATE INDEX deployments_by_time ON deployments (project_id, merged_at);
CREATE INDEX followed_deployments ON deployments (project_id, next_at) WHERE next_at IS NOT NULL;
CREATE INDEX deployments_by_fix ON deployments (fix_task_id) WHERE fix_task_id IS NOT NULL;
CREATE TABLE releases (
  project_id INTEGER REFERENCES projects ON DELETE CASCADE, repository TEXT, tag TEXT, "commit" TEXT, actor TEXT,
  task_id TEXT, created INTEGER, published_at INTEGER, url TEXT, error TEXT, retry_at INTEGER, notes TEXT,
  UNIQUE (project_id, repository, tag)
);
CREATE INDEX releases_by_time ON releases (project_id, created);
CREATE INDEX unfinished_releases ON releases (project_id) WHERE retry_at IS NOT NULL;

CREATE TABLE release_runs (
  task_id TEXT PRIMARY KEY COLLATE NOCASE REFERENCES tasks (id) ON DELETE CASCADE, repository TEXT, actor TEXT, tag TEXT,
  base TEXT, published INTEGER, notes TEXT, playbook TEXT
);
CREATE INDEX unpublished_runs ON release_runs (repository) WHERE NOT published;
CREATE TABLE playbooks (
  project_id INTEGER REFERENCES projects ON DELETE CASCADE, repository TEXT, text TEXT,
  PRIMARY KEY (project_id, repository) ON CONFLICT REPLACE
);
)sql";

constexpr std::array steps{first_schema,   context_schema, scheduler_schema, delivery_schema, forge_schema,
                           recency_schema, prompt_schema,  shipping_schema,  pass_schema};

}  // namespace

std::span<const std::string_view> migrations() { return steps; }

}  // namespace drudge
