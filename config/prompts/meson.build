# Each NAME.md here, and what it is for.
prompt_purposes = {
  'implement': 'Do a task, and come back to it for a fix, a conflict or feedback',
  'release': 'Follow the project\'s own release procedure, for `release run`',
}
