"""Holds Markdown pages against the real program: manual.py PROGRAM PAGE...

Prints a line for each command line, TOML block or link that is wrong, and then exits 1. No example is run:
a command is held against its --help, and a TOML block is given to `config check`.
"""

import functools
import json
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

PROGRAM = Path(sys.argv[1]).resolve()
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# A command starts a line, a substitution or a part of a pipeline.
CALL = re.compile(r"(?:^\s*|[(|;] *|&& )drudge( .*)", re.MULTILINE)


def drudge(*arguments, files=(), variables=()):
    with tempfile.TemporaryDirectory() as scratch:
        env = {"HOME": scratch, "DRUDGE_HOME": scratch, "PATH": "/usr/bin:/bin", **dict(variables)}
        for name, text in files:
            Path(scratch, name).write_text(text)
        if files:
            subprocess.run(["git", "init", "--quiet"], cwd=scratch, env=env, check=True)
        return subprocess.run([PROGRAM, *arguments], cwd=scratch, env=env, text=True, capture_output=True)


@functools.cache
def help_of(*words):
    return drudge(*words, "--help").stdout


def options_in(text):
    """Each option, and whether it takes a value."""
    found = {}
    for names, value in re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)( \S+)?  ", text, re.MULTILINE):
        found.update(dict.fromkeys(names.split(", "), bool(value)))
    return found


def words_of(line):
    lexer = shlex.shlex(line.replace("\\|", "|"), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    for word in lexer:
        if word and set(word) <= set(lexer.punctuation_chars):
            return
        if word != "[options]":
            yield word.strip("[]")


def command_problem(line, whole):
    """A mention in a sentence is not `whole`: it may name only a group, or leave arguments out."""
    words = list(words_of(line))
    if words[0] == "internal":
        return None
    name = [word for word in words[:2] if re.fullmatch(r"[a-z]+", word)]
    text = help_of(*name)
    usage = re.search(r"^Usage\n  drudge ([a-z ]*[a-z])\b(.*)", text, re.MULTILINE)
    if text.startswith("{") or (name and whole and not usage):
        return "there is no such command"
    options = {"--json": False, "--text": False, **options_in(help_of()), **options_in(text)}
    rest = iter(words[len(usage[1].split()) if usage else len(name):])
    arguments = 0
    for word in rest:
        if not word.startswith("-") or word == "-":
            arguments += 1
        elif word not in options:
            return f"there is no option {word}"
        elif options[word] and next(rest, None) is None and whole:
            return f"{word} needs a value"
    form = usage[2] if usage else ""
    places = re.sub(r"--\S+ \S+|\[options\]", "", form).split()
    if arguments > len(places) and "..." not in form:
        return "it has too many arguments"
    needed = [place for place in places if not place.startswith("[")]
    if whole and (arguments < len(needed) or not set(re.findall(r"--\S+", form)) <= set(words)):
        return f"it must be: {usage[1]}{form}"
    return None


def command_lines(text):
    outside = FENCE.sub("", text)
    blocks = [body for language, body in FENCE.findall(text) if language == "sh"]
    for block in blocks + re.findall(r"(?<=\n\n)(?:    .*\n)+", outside):
        yield from ((line, True) for line in CALL.findall(block))
    groups = set(re.findall(r"^  ([a-z]+) [a-z]+  ", help_of(), re.MULTILINE))
    for span in re.findall(r"`([^`]+)`", outside):
        span = " ".join(span.split())
        yield from ((line, False) for line in CALL.findall(span))
        # Pages often leave the program's name out, as in `task run --wait`.
        if re.match(r"[a-z]+ [a-z]", span) and span.split()[0] in groups:
            yield " " + span, False


@functools.cache
def machine_keys():
    keys = json.loads(drudge("config", "schema").stdout)["properties"]
    return {key for key, schema in keys.items() if schema.get("x-machine-only")}


def settings_problem(block, blocks):
    """A project's block may need the credentials that its page gives."""
    files = {"config.toml": "".join(other for other in blocks if other.startswith("[[credentials]]"))}
    files["config.toml" if machine_keys() & set(tomllib.loads(block)) else "drudge.toml"] = block
    variables = [(name, "https://example.com/x") for name in re.findall(r'_env = "(\w+)"', str(files))]
    answer = json.loads(drudge("config", "check", files=files.items(), variables=variables).stdout)
    return answer.get("error") or " ".join(answer["warnings"])


def link_problem(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not target.exists():
        return "there is no such file"
    if not anchor:
        return None
    titles = re.findall(r"^#+ (.*)", FENCE.sub("", target.read_text()), re.MULTILINE)
    anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
    return None if anchor in anchors else "there is no such heading"


def findings(page):
    text = page.read_text()
    for line, whole in command_lines(text):
        yield "drudge" + line, command_problem(line, whole)
    blocks = [block for language, block in FENCE.findall(text) if language == "toml"]
    for block in blocks:
        yield block.splitlines()[0], settings_problem(block, blocks)
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", FENCE.sub("", text)):
        yield link, link_problem(page, link)


def main():
    problems = [f"{Path(page).name}: {example}: {problem}"
                for page in sys.argv[2:] for example, problem in findings(Path(page)) if problem]
    print(*problems, sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
