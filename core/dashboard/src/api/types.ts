// The parts of the commands' answers that the page reads. Times are seconds since 1970.

export type Status =
  | 'INBOX'
  | 'READY'
  | 'IN_PROGRESS'
  | 'REVIEW'
  | 'ACCEPTED'
  | 'DONE'
  | 'BLOCKED'
  | 'CANCELLED';
export type Counts = Partial<Record<Status, number>>;
export type Action =
  | 'queue'
  | 'run'
  | 'resume'
  | 'rerun'
  | 'accept'
  | 'retry'
  | 'stop'
  | 'cancel'
  | 'take'
  | 'handback';

export interface Spend {
  cost_usd: number;
  cost_estimated: boolean;
  tokens?: number;
  unpriced_tokens?: number;
}

export interface State {
  status: Status;
  phase: string | null;
}

export interface TaskLine extends State, Spend {
  id: string;
  title: string;
  priority: number;
  project: string | null;
  tags: string[];
  updated_at: number;
}

export interface TaskPage {
  tasks: TaskLine[];
  next_after: string | null;
}

export interface Session extends Spend {
  id: string;
  task_id: string;
  number: number;
  kind: string;
  harness: string | null;
  model: string | null;
  outcome: string;
  subject: string | null;
  checked: Record<string, string>;
  seconds: number;
  last_message: string;
  error: string;
  created: number;
}

export interface Change {
  repository: string;
  branch: string;
  base_branch: string;
  head: string;
  verified: boolean;
  merged: string | null;
}

export interface Pass<Answer> {
  state: 'working' | 'done' | 'failed';
  error: string;
  current: boolean;
  truncated: boolean;
  question: string;
  answer: Answer | null;
}

export interface Finding {
  severity: string;
  title: string;
  body: string;
  path: string;
  line: number;
  suggestion: string;
}

export interface Passes {
  plan: Pass<{text: string}> | null;
  judge: Pass<{summary: string; verdicts: {term: string; status: string; reason: string}[]}> | null;
  audit: Pass<{summary: string; recommendation: string; findings: Finding[]}> | null;
  tests: Pass<{signs: {path: string; what: string}[]}> | null;
  questions: Pass<{text: string}>[];
}

export interface Task extends TaskLine {
  description: string;
  acceptance_criteria: string[];
  reason: string;
  summary: string;
  attempts: number;
  actions: Action[];
  depends_on: string[];
  blocks: string[];
  children: string[];
  parent: string | null;
  issue: string | null;
  pull_requests: string[];
  sessions: Session[];
  changes: Change[];
  passes: Passes;
  refused_hosts: {host: string; setting: string}[];
  created_at: number;
}

export interface Need extends State {
  id: string;
  title: string;
  reason: string;
}

export interface Overview {
  paused: boolean;
  draining: boolean;
  needs_you: Need[];
  needs_login: string[];
  warnings: string[];
  in_progress: TaskLine[];
  sessions: Session[];
  tasks_by_status: Counts;
}

export interface Project {
  name: string;
  path: string;
  missing: boolean;
  tasks_by_status: Counts;
}

export interface LedgerEvent {
  seq: number;
  type: string;
  task_id: string | null;
  created: number;
  data: {
    changes?: {status?: Status; phase?: string | null; reason?: string};
    actor?: string;
    reason?: string;
    kind?: string;
    harness?: string;
    url?: string;
  };
}

export interface Gauge {
  harness: string;
  window: string;
  used: number;
  level: 'ok' | 'warning' | 'critical';
  reset_at: number | null;
}

export interface Limits {
  gauges: Gauge[];
  latches: {harness: string; kind: string; message: string; until: number}[];
}

export interface Doctor {
  healthy: boolean;
  checks: {name: string; status: 'ok' | 'warn' | 'fail'; detail: string; remedy?: string}[];
}
