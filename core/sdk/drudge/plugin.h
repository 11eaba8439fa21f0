/* The interface between drudge and its plugins. docs/plugins.md gives the JSON that each call carries.
 *
 * Rules that hold throughout:
 * - Every table starts with its size and only ever grows at the end.
 * - Text is UTF-8 (but for an agent's output, which is as the agent wrote it), is not terminated, and is
 * borrowed: it is valid until the function that received it returns. So no memory changes hands.
 * - Structured values are JSON objects. Readers ignore keys that they do not know.
 * - No exception may leave a function. A function fails by calling `fail` and returning.
 * - Calls on one run never overlap. Other calls may come from any thread, several at once. */
#ifndef DRUDGE_PLUGIN_H
#define DRUDGE_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DRUDGE_PLUGIN_INTERFACE 1

typedef struct drudge_text {
  const char* data;
  size_t size;
} drudge_text;

enum { DRUDGE_LOG_DEBUG = 0, DRUDGE_LOG_INFO = 1, DRUDGE_LOG_WARNING = 2, DRUDGE_LOG_ERROR = 3 };

/* What the host offers during one call. It is valid until that call returns, on that call's thread. */
typedef struct drudge_call drudge_call;
struct drudge_call {
  uint32_t size;
  /* The call must return within this many milliseconds. */
  int64_t timeout_ms;
  /* Gives the call's answer. */
  void (*reply)(drudge_call* call, drudge_text json);
  /* Fails the call. `hint` is the next step for the user, and may be empty. */
  void (*fail)(drudge_call* call, drudge_text message, drudge_text hint);
  void (*log)(drudge_call* call, int level, drudge_text message);
  /* Runs {argv, cwd?, input?} within the call's time. Returns {exit_code, stdout, stderr}, or {error}.
   * The result is valid until the next `run` or the end of the call. */
  drudge_text (*run)(drudge_call* call, drudge_text json);
  /* For a harness's run only: reports an event, writes to the agent's stdin, and closes that stdin. */
  void (*emit)(drudge_call* call, drudge_text json);
  void (*send)(drudge_call* call, drudge_text bytes);
  void (*close_input)(drudge_call* call);
};

typedef void (*drudge_function)(drudge_call* call, drudge_text request);

/* A harness builds an agent's command and turns the agent's output into events. */
#define DRUDGE_HARNESS "drudge.harness/1"
enum { DRUDGE_STDOUT = 1, DRUDGE_STDERR = 2 };
typedef struct drudge_harness {
  uint32_t size;
  /* Replies with the harness's abilities and needs. */
  drudge_function describe;
  /* Replies with the command, and sends the prompt. Returns the run's state, which the host passes to the
   * calls below, and last to `destroy`. After `fail`, the result is ignored. */
  void* (*start)(drudge_call* call, drudge_text request);
  /* Reads one line of the agent's output, without its line ending. */
  void (*read)(drudge_call* call, void* run, int channel, drudge_text line);
  /* The agent has ended, with this exit code (128 + N for signal N), and all its output has been read. */
  void (*finish)(drudge_call* call, void* run, int exit_code);
  void (*destroy)(void* run);
} drudge_harness;

/* Optional: called every few seconds while the agent runs, to read usage that it writes elsewhere. */
#define DRUDGE_HARNESS_POLL "drudge.harness.poll/1"
typedef struct drudge_harness_poll {
  uint32_t size;
  void (*poll)(drudge_call* call, void* run);
} drudge_harness_poll;

/* Optional: replies with the command that opens a conversation for a person. */
#define DRUDGE_HARNESS_ATTACH "drudge.harness.attach/1"
typedef struct drudge_harness_attach {
  uint32_t size;
  drudge_function attach;
} drudge_harness_attach;

/* A forge keeps a repository's issues, pull requests and checks. Each call but `describe` replies with its
 * result, or else with the trouble that it met, and with what it saw of the forge's quota. */
#define DRUDGE_FORGE "drudge.forge/1"
typedef struct drudge_forge {
  uint32_t size;
  /* Replies with what the forge is like. It uses no network. */
  drudge_function describe;
  drudge_function whoami;
  drudge_function can_write;
  drudge_function open_issues;
  drudge_function own_issues;
  drudge_function issue;
  drudge_function create_issue;
  drudge_function close_issue;
  drudge_function comments;
  drudge_function create_comment;
  drudge_function edit_comment;
  drudge_function set_labels;
  drudge_function open_pulls;
  drudge_function find_pull;
  drudge_function create_pull;
  drudge_function edit_pull;
  drudge_function pulls;
  drudge_function merge;
  drudge_function check_log;
  drudge_function releases;
} drudge_forge;

/* Optional: runs a check again. */
#define DRUDGE_FORGE_RERUNS "drudge.forge.reruns/1"
typedef struct drudge_forge_reruns {
  uint32_t size;
  drudge_function rerun;
} drudge_forge_reruns;

/* Optional: replies in a review's thread, and resolves it. */
#define DRUDGE_FORGE_THREADS "drudge.forge.threads/1"
typedef struct drudge_forge_threads {
  uint32_t size;
  drudge_function reply;
  drudge_function resolve;
} drudge_forge_threads;

/* Optional: makes the release of a tag that the forge has already. */
#define DRUDGE_FORGE_RELEASING "drudge.forge.releasing/1"
typedef struct drudge_forge_releasing {
  uint32_t size;
  drudge_function create_release;
} drudge_forge_releasing;

/* A notifier passes a notification on to a person or a program. */
#define DRUDGE_NOTIFIER "drudge.notifier/1"
typedef struct drudge_notifier {
  uint32_t size;
  /* Replies with who reads it, and with what is wrong in its options. It uses no network. */
  drudge_function describe;
  /* Returns once the receiver has taken the notification. After `fail`, the host sends it again later. */
  drudge_function send;
} drudge_notifier;

/* A sandbox is the place where a Drudger's commands run. `create`, `kill` and `destroy` are safe to repeat.
 */
#define DRUDGE_SANDBOX "drudge.sandbox/1"
typedef struct drudge_sandbox {
  uint32_t size;
  drudge_function describe;
  drudge_function create;
  drudge_function inspect;
  /* Replies with the command that runs the requested one inside. */
  drudge_function wrap;
  /* Ends every process inside. */
  drudge_function kill;
  drudge_function destroy;
} drudge_sandbox;

/* Optional, each with a drudge_sandbox_extra. */
#define DRUDGE_SANDBOX_PROBE "drudge.sandbox.probe/1" /* Fails unless it works on this machine. */
#define DRUDGE_SANDBOX_PLAN "drudge.sandbox.plan/1"   /* Replies with what `create` would do. */
#define DRUDGE_SANDBOX_BUILD "drudge.sandbox.build/1" /* Makes an image that holds the agent. */
#define DRUDGE_SANDBOX_ADMIT \
  "drudge.sandbox.admit/1" /* Sets its own network policy, in place of the proxy. */
#define DRUDGE_SANDBOX_LOGIN "drudge.sandbox.login/1" /* Replies with the command for a login of its own. */
typedef struct drudge_sandbox_extra {
  uint32_t size;
  drudge_function call;
} drudge_sandbox_extra;

/* A deployment plugin reads what a hosting platform has made of a commit. It changes nothing there. */
#define DRUDGE_DEPLOYMENT "drudge.deployment/1"
typedef struct drudge_deployment {
  uint32_t size;
  /* Replies with the platform's own address, and with what is wrong in its options. It uses no network. */
  drudge_function describe;
  /* Replies with the state of the commit's newest deployment. */
  drudge_function find;
  /* Replies with the log of a deployment that has failed. */
  drudge_function log;
} drudge_deployment;

/* A plugin exports one of these, named `drudge_plugin_entry`. It, its strings and its tables stay valid for
 * as long as the library is loaded. */
typedef struct drudge_plugin {
  uint32_t size;
  uint32_t interface_version; /* DRUDGE_PLUGIN_INTERFACE */
  const char* kind;           /* "agent", "forge", "notifier", "sandbox" or "deployment" */
  const char* name;
  const char* version;
  const char* options; /* JSON: {"NAME": {"type": ..., "default": ..., "help": ...}} */
  /* Returns the table with this id, or NULL. */
  const void* (*table)(const char* id);
} drudge_plugin;

#define DRUDGE_PLUGIN_SYMBOL "drudge_plugin_entry"
extern __attribute__((visibility("default"))) const drudge_plugin drudge_plugin_entry;

#ifdef __cplusplus
}
#endif

#endif
