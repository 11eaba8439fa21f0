# Each NAME.md here, and what it is for.
prompt_purposes = {
  'implement': 'Do a task, and come back to it for a fix, a conflict or feedback',
  'release': 'Follow the project\'s own release procedure, for `release run`',
  'plan': 'Plan a task before its first agent starts',
  'split': 'Split a task into parts',
  'triage': 'Label a new issue, and name its risks',
  'judge': 'Hold the work against each acceptance term',
  'audit': 'Review the work in six dimensions',
  'ask': 'Answer a question about a task',
}
