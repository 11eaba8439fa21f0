#!/usr/bin/env python3
"""A stand-in for Docker's sbx, which needs KVM and a sign-in.

It takes only the commands and flags that sbx documents in every version, and refuses all else. Its sandboxes
are bubblewrap's, with no network: the policy is only recorded. It keeps its state in $SBX_STATE, where a test
may put:

    signed-out    every command fails as it does without a sign-in
    allow-all     the global policy allows every host
    banner        `ls` prints a notice before its JSON, and a bare list
    cold          the next command fails to start the daemon
"""
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

STATE = Path(os.environ["SBX_STATE"])
AGENTS = {"claude", "codex", "opencode", "shell"}


def fail(message):
    sys.exit(f"ERROR: {message}")


def take_flags(words, valued, bare=()):
    """The flags that stand before the first other word."""
    flags = []
    while words and words[0].startswith("-"):
        flag = words.pop(0)
        if flag not in valued and flag not in bare:
            fail(f"unknown flag: {flag}")
        flags.append((flag, words.pop(0) if flag in valued else None))
    return flags


def load(name):
    if not (STATE / name / "record.json").exists():
        fail(f"no sandbox named '{name}'")
    return json.loads((STATE / name / "record.json").read_text())


def save(record):
    (STATE / record["name"] / "record.json").write_text(json.dumps(record))


def create(words):
    flags = dict(take_flags(words, {"--name", "--cpus", "-m", "-t", "-e", "--deny-network"}))
    name, agent, paths = flags["--name"], words[0], words[1:]
    if not re.fullmatch(r"(?=.{2,63}$)[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?", name) or name == "default":
        fail("invalid name")
    if agent not in AGENTS or not flags.get("--cpus", "0").isdigit() or paths[0].endswith(":ro"):
        fail("invalid argument")
    for path in paths:
        if not path.startswith("/") or not Path(path.removesuffix(":ro")).is_dir():
            fail(f"{path} is not a directory")
    if (STATE / name).exists():
        fail(f"sandbox '{name}' already exists")
    (STATE / name / "home").mkdir(parents=True)
    rules = {flags["--deny-network"]: "deny"} if "--deny-network" in flags else {}
    save({"name": name, "agent": agent, "status": "running", "workspaces": paths, "rules": rules})


def execute(words):
    flags = take_flags(words, {"-w", "-e", "-u"}, {"-i", "-t"})
    record = load(words[0])
    save(record | {"status": "running"})
    env = {"PATH": "/usr/bin:/bin", "HOME": "/home/agent"}
    for name, equals, value in (value.partition("=") for flag, value in flags if flag == "-e"):
        env[name] = value if equals else os.environ[name]
    if "SSH_AUTH_SOCK" in os.environ:
        env["SSH_AUTH_SOCK"] = "/run/forwarded"
    argv = ["bwrap", "--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
    argv += ["--tmpfs", "/tmp", "--bind", str(STATE / record["name"] / "home"), "/home/agent"]
    for folder in ("/usr", "/bin", "/lib", "/lib64", "/etc"):
        argv += ["--ro-bind-try", folder, folder]
    for path in record["workspaces"]:
        argv += ["--ro-bind" if path.endswith(":ro") else "--bind"] + [path.removesuffix(":ro")] * 2
    argv += ["--chdir", dict(flags).get("-w", record["workspaces"][0]), "--", *words[1:]]
    stdin = None if ("-i", None) in flags else subprocess.DEVNULL
    with subprocess.Popen(argv, env=env, stdin=stdin, start_new_session=True) as child:
        running = STATE / record["name"] / f"{child.pid}.pid"
        running.touch()
        code = child.wait()
        running.unlink(missing_ok=True)
    sys.exit(code if code >= 0 else 128 - code)


def stop(name):
    save(load(name) | {"status": "stopped"})
    for running in (STATE / name).glob("*.pid"):
        try:
            os.kill(int(running.stem), signal.SIGKILL)
        except ProcessLookupError:
            running.unlink(missing_ok=True)


def policy(verb, name, rest):
    record = load(name)
    rules = record["rules"]
    match verb, rest:
        case ("allow" | "deny", [resources]):
            rules |= dict.fromkeys(resources.split(","), verb)
        case ("rm", ["--resource", resource]) if resource in rules:
            del rules[resource]
        case ("check", [host]):
            found = {rules.get(host), rules.get("**")}
            is_allowed = "deny" not in found and ("allow" in found or (STATE / "allow-all").exists())
            print(f"{'Allowed' if is_allowed else 'Denied'}: {host}")
        case _:
            fail("unknown flag or rule")
    save(record)


def listing():
    found = [load(path.parent.name) for path in sorted(STATE.glob("*/record.json"))]
    shown = [{key: record[key] for key in ("name", "agent", "status", "workspaces")} for record in found]
    if (STATE / "banner").exists():
        print("Starting sandboxd daemon...\n" + json.dumps(shown))
    else:
        print(json.dumps({"sandboxes": shown or None}))


def main(words):
    with (STATE / "calls").open("a") as calls:
        print(*words, file=calls)
    if (STATE / "signed-out").exists() and words != ["version"]:
        fail("not authenticated to Docker")
    if (STATE / "cold").exists():
        (STATE / "cold").unlink()
        fail("ensure daemon: timed out")
    match words:
        case ["version"]:
            print("sbx version: v0.42.0 0123abc")
        case ["ls", "--json"]:
            listing()
        case ["create", *rest]:
            create(rest)
        case ["exec", *rest]:
            execute(rest)
        case ["stop", name]:
            stop(name)
        case ["rm", "--force", name]:
            stop(name)
            shutil.rmtree(STATE / name)
        case ["policy", verb, "network", "--sandbox", name, *rest]:
            policy(verb, name, rest)
        case ["secret", "set", _] | ["secret", "set", "openai", "--oauth"]:
            print("Saved")
        case _:
            fail(f"unknown command or unknown flag: {' '.join(words)}")


if __name__ == "__main__":
    main(sys.argv[1:])
