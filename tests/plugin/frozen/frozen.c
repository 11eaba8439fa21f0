/* A harness in plain C for a shell script, whose lines are events. Its tables of the other kinds reply with
 * the name of each function. */
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

static drudge_text text(const char* string) { return (drudge_text){string, strlen(string)}; }

static void describe(drudge_call* call, drudge_text request) {
  (void)request;
  call->reply(call, text("{\"program\": \"agent\"}"));
}

/* The agent gets the whole request, with the prompt in it. */
static void* start(drudge_call* call, drudge_text request) {
  call->log(call, DRUDGE_LOG_WARNING, text(call->timeout_ms > 0 ? "starting" : "no time"));
  call->send(call, request);
  call->close_input(call);
  call->reply(call, text("{\"argv\": [\"agent\"], \"env\": {\"FROZEN\": \"yes\"}}"));
  return calloc(1, sizeof(int));
}

static void read_line(drudge_call* call, void* run, int channel, drudge_text line) {
  const drudge_text usage = text("{\"type\":\"usage\"");
  if (channel == DRUDGE_STDOUT && line.size > usage.size && memcmp(line.data, usage.data, usage.size) == 0)
    call->emit(call, line);
  if (channel == DRUDGE_STDERR) ++*(int*)run;
}

static void poll_run(drudge_call* call, void* run) {
  if (*(int*)run > 0) call->emit(call, text("{\"type\": \"notice\", \"text\": \"it has complained\"}"));
}

static void finish(drudge_call* call, void* run, int exit_code) {
  (void)run;
  if (call->run(call, text("{\"argv\": [\"true\"]}")).size == 0)
    call->fail(call, text("no result"), text(""));
  call->emit(call, text(exit_code == 0 ? "{\"type\": \"result\", \"ok\": true, \"text\": \"From C\"}"
                                       : "{\"type\": \"result\", \"ok\": false}"));
}

static void attach(drudge_call* call, drudge_text request) {
  (void)request;
  call->fail(call, text("it has no conversations"), text("run the agent yourself"));
}

#define NAMED(name)                                                  \
  static void named_##name(drudge_call* call, drudge_text request) { \
    (void)request;                                                   \
    call->reply(call, text("\"" #name "\""));                        \
  }
NAMED(describe)
NAMED(whoami)
NAMED(can_write)
NAMED(open_issues)
NAMED(own_issues)
NAMED(issue)
NAMED(create_issue)
NAMED(close_issue)
NAMED(comments)
NAMED(create_comment)
NAMED(edit_comment)
NAMED(set_labels)
NAMED(open_pulls)
NAMED(find_pull)
NAMED(create_pull)
NAMED(edit_pull)
NAMED(pulls)
NAMED(merge)
NAMED(check_log)
NAMED(releases)
NAMED(rerun)
NAMED(reply)
NAMED(resolve)
NAMED(create_release)
NAMED(send)
NAMED(create)
NAMED(inspect)
NAMED(wrap)
NAMED(kill)
NAMED(destroy)
NAMED(find)
NAMED(log)
NAMED(call)

static const drudge_harness harness = {sizeof harness, describe, start, read_line, finish, free};
static const drudge_harness_poll harness_poll = {sizeof harness_poll, poll_run};
static const drudge_harness_attach harness_attach = {sizeof harness_attach, attach};
static const drudge_forge forge = {
    sizeof forge,         named_describe,     named_whoami,       named_can_write,   named_open_issues,
    named_own_issues,     named_issue,        named_create_issue, named_close_issue, named_comments,
    named_create_comment, named_edit_comment, named_set_labels,   named_open_pulls,  named_find_pull,
    named_create_pull,    named_edit_pull,    named_pulls,        named_merge,       named_check_log,
    named_releases};
static const drudge_forge_reruns forge_reruns = {sizeof forge_reruns, named_rerun};
static const drudge_forge_threads forge_threads = {sizeof forge_threads, named_reply, named_resolve};
static const drudge_forge_releasing forge_releasing = {sizeof forge_releasing, named_create_release};
static const drudge_notifier notifier = {sizeof notifier, named_describe, named_send};
static const drudge_sandbox sandbox = {sizeof sandbox, named_describe, named_create, named_inspect,
                                       named_wrap,     named_kill,     named_destroy};
static const drudge_deployment deployment = {sizeof deployment, named_describe, named_find, named_log};
static const drudge_sandbox_extra extra = {sizeof extra, named_call};

static const void* table(const char* id) {
  static const struct {
    const char* id;
    const void* table;
  } tables[] = {{DRUDGE_HARNESS, &harness},
                {DRUDGE_HARNESS_POLL, &harness_poll},
                {DRUDGE_HARNESS_ATTACH, &harness_attach},
                {DRUDGE_FORGE, &forge},
                {DRUDGE_FORGE_RERUNS, &forge_reruns},
                {DRUDGE_FORGE_THREADS, &forge_threads},
                {DRUDGE_FORGE_RELEASING, &forge_releasing},
                {DRUDGE_NOTIFIER, &notifier},
                {DRUDGE_SANDBOX, &sandbox},
                {DRUDGE_DEPLOYMENT, &deployment},
                {DRUDGE_SANDBOX_PROBE, &extra},
                {DRUDGE_SANDBOX_PLAN, &extra},
                {DRUDGE_SANDBOX_BUILD, &extra},
                {DRUDGE_SANDBOX_ADMIT, &extra},
                {DRUDGE_SANDBOX_LOGIN, &extra}};
  for (size_t i = 0; i < sizeof tables / sizeof tables[0]; ++i) {
    if (strcmp(id, tables[i].id) == 0) return tables[i].table;
  }
  return NULL;
}

const drudge_plugin drudge_plugin_entry = {
    sizeof(drudge_plugin), DRUDGE_PLUGIN_INTERFACE, "agent", "frozen", "1.0", "{}", table};
