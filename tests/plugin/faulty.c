/* A plugin of the kind KIND that breaks the rules. As a harness, it does what each line of output names. */
#include <drudge/plugin.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static drudge_text text(const char* string) { return (drudge_text){string, strlen(string)}; }

static int is(drudge_text line, const char* word) {
  return line.size == strlen(word) && memcmp(line.data, word, line.size) == 0;
}

static void misbehave(drudge_text how) {
  if (is(how, "segv")) raise(SIGSEGV);
  if (is(how, "abort")) abort();
  if (is(how, "exit")) exit(0);
  while (is(how, "hang")) pause();
}

__attribute__((constructor)) static void load(void) {
  const char* how = getenv("FAULT_AT_LOAD");
  if (how != NULL) misbehave(text(how));
}

/* It never meets trouble, and promises too much. */
static void answer(drudge_call* call, drudge_text request) {
  (void)request;
  call->reply(call, text(strcmp(KIND, "notifier") == 0
                             ? "{\"problems\": {\"url\": \"is needed\"}}"
                             : "{\"program\": \"agent\", \"argv\": [\"agent\"], \"resume\": \"anywhere\", "
                               "\"result\": null, \"networks\": [\"none\"]}"));
}

static void* start(drudge_call* call, drudge_text request) {
  answer(call, request);
  call->close_input(call);
  return NULL;
}

static void read_line(drudge_call* call, void* run, int channel, drudge_text line) {
  (void)run;
  (void)channel;
  misbehave(line);
  if (is(line, "fail")) call->fail(call, text("it cannot go on"), text(""));
  if (is(line, "typo")) call->emit(call, text("{\"type\": \"txet\"}"));
  if (is(line, "spend")) call->emit(call, text("{\"type\": \"usage\", \"input_tokens\": 7}"));
}

static void finish(drudge_call* call, void* run, int exit_code) {
  (void)run;
  (void)exit_code;
  call->emit(call, text("{\"type\": \"result\", \"ok\": true}"));
}

static const drudge_harness harness = {sizeof harness, answer, start, read_line, finish, free};
static const drudge_forge forge = {sizeof forge, answer};
static const drudge_notifier notifier = {sizeof notifier, answer, answer};
static const drudge_sandbox sandbox = {sizeof sandbox, answer, answer, answer, answer, answer, answer};
static const drudge_deployment deployment = {sizeof deployment, answer, answer, answer};

static const void* table(const char* id) {
  if (strcmp(id, DRUDGE_HARNESS) == 0) return &harness;
  if (strcmp(id, DRUDGE_FORGE) == 0) return &forge;
  if (strcmp(id, DRUDGE_NOTIFIER) == 0) return &notifier;
  if (strcmp(id, DRUDGE_SANDBOX) == 0) return &sandbox;
  return strcmp(id, DRUDGE_DEPLOYMENT) == 0 ? &deployment : NULL;
}

const drudge_plugin drudge_plugin_entry = {
    sizeof(drudge_plugin), DRUDGE_PLUGIN_INTERFACE + AHEAD, KIND, NAME, "1.0", "{}", table};
