"""Writes the manual's two references from what the built program says of itself.

    python3 scripts/reference.py build/drudge

With --check it writes nothing, prints how the pages differ, and exits 1 if they do.
"""

import argparse
import difflib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

NOTICE = "<!-- Written by scripts/reference.py. Change the program, and run that again. -->"

# The page that explains each table of settings.
TOPICS = {
    "adr": "adrs.md", "agent": "agents.md", "agents": "agents.md#options", "backup": "operations.md#backups",
    "ceilings": "cost.md#ceilings", "credentials": "forges.md#credentials", "deployments": "deployments.md",
    "forge": "forges.md", "hooks": "hooks.md", "http": "api.md#other-machines", "merge": "tasks.md#merging",
    "notify": "notifications.md", "prices": "settings.md#prices", "release": "releases.md",
    "repositories": "sessions.md#drudgers", "retention": "operations.md#retention", "review": "passes.md",
    "routing": "planning.md", "sandbox": "sandboxes.md", "sandboxes": "sandboxes.md#settings",
    "scheduler": "scheduler.md", "triage": "passes.md#issues",
}

TYPES = {"string": "text", "boolean": "flag", "integer": "integer", "number": "number", "object": "table"}


def output_of(program: Path, *arguments: str) -> str:
    """Runs with an empty home, so that nobody's settings reach the pages."""
    with tempfile.TemporaryDirectory() as home:
        return subprocess.check_output([program, *arguments], cwd=home, env={"HOME": home}, text=True)


def table(heads: list[str], rows: list[list[str]]) -> list[str]:
    def line(cells: list[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    return [line(heads), "|---" * len(heads) + "|", *map(line, rows), ""] if rows else []


def section(help_text: str, title: str) -> list[str]:
    found = re.search(rf"^{title}.*\n((?:  .*\n)+)", help_text, re.MULTILINE)
    return [line.strip() for line in found[1].splitlines()] if found else []


def pairs(help_text: str, title: str) -> list[list[str]]:
    return [re.split(r" {2,}", line, maxsplit=1) for line in section(help_text, title)]


def prose(text: str) -> str:
    """Help is plain text, in which <name> is no tag and * no emphasis."""
    return re.sub(r"`[^`]*`|([<*])", lambda found: "\\" + found[1] if found[1] else found[0], text)


def parameter_table(help_text: str, title: str) -> list[str]:
    rows = [[f"`{name}`", prose(meaning)] for name, meaning in pairs(help_text, title)]
    return table(["Parameter", "Meaning"], rows)


def command_reference(program: Path) -> list[str]:
    overview = output_of(program, "--help")
    groups: dict[str, list[str]] = {}
    for name in sorted(name for name, _ in pairs(overview, "Commands")):
        groups.setdefault(name.split()[0], []).append(name)
    page = ["# Command reference", "", NOTICE, "",
            "[Scripting](scripting.md) has the output and the exit codes.", "",
            ", ".join(f"[{group}](#{names[0].replace(' ', '-')})" for group, names in groups.items()), "",
            "## Before or after any command", "", *parameter_table(overview, "Options")]
    for name in (name for names in groups.values() for name in names):
        text = output_of(program, *name.split(), "--help")
        page += [f"## {name}", "", prose(text.splitlines()[0]), "", "    " + section(text, "Usage")[0], "",
                 *parameter_table(text, "Parameters")]
    return page


def type_of(schema: Schema) -> str:
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    if schema.get("format") == "x-duration":
        return "duration"
    if schema.get("type") == "array":
        return "list: " + type_of(schema["items"])
    return TYPES[schema["type"]] if "type" in schema else ""


def default_of(schema: Schema) -> str:
    """Whole tables are only named."""
    default = schema.get("default")
    if isinstance(default, dict):
        return ", ".join(f"`{name}`" for name in default)
    if default and isinstance(default, list) and isinstance(default[0], dict):
        return ", ".join(f"`{item['id']}`" for item in default)
    return "" if default is None else f"`{json.dumps(default)}`"


def inner_table(key: str, schema: Schema) -> tuple[str, Schema] | None:
    """The TOML header and the schema of the table, or of each table, that stands under this key."""
    for header, inner in ((f"[{key}]", {} if "properties" not in schema else schema),
                          (f"[[{key}]]", schema.get("items")),
                          (f"[{key}.NAME]", schema.get("additionalProperties"))):
        if inner and inner.get("type") == "object":
            return header, inner
    return None


def setting_sections(path: list[str], properties: Schema) -> Iterator[str]:
    inner = {name: inner_table(".".join([*path, name]), schema) for name, schema in properties.items()}
    yield from table(["Key", "Type", "Default", "Meaning"],
                     [[f"`{name}`", type_of(schema), default_of(schema), prose(schema["description"])]
                      for name, schema in properties.items() if not inner[name]])
    for name, found in inner.items():
        if not found:
            continue
        schema = properties[name]
        words = [prose(schema["description"])]
        if default_of(schema):
            words.append(f"Built in: {default_of(schema)}.")
        if not path and name in TOPICS:
            words.append(f"[More]({TOPICS[name]}).")
        yield from (f"### `{found[0]}`", "", " ".join(words), "")
        yield from setting_sections([*path, name], found[1].get("properties", {}))


def settings_reference(program: Path) -> list[str]:
    properties = json.loads(output_of(program, "config", "schema"))["properties"]
    page = ["# Settings reference", "", NOTICE, "",
            "[Settings](settings.md) says where the files are, and how to change them.", ""]
    for title, machine_only in (("In any file", False), ("Only in config.toml", True)):
        chosen = {name: schema for name, schema in properties.items()
                  if schema.get("x-machine-only", False) == machine_only}
        page += [f"## {title}", "", *setting_sections([], chosen)]
    return page


def main() -> int:
    parser = argparse.ArgumentParser(description="Write the command and settings references.")
    parser.add_argument("program", type=Path)
    parser.add_argument("--docs", type=Path, default=Path(__file__).resolve().parent.parent / "docs")
    parser.add_argument("--check", action="store_true")
    given = parser.parse_args()
    stale = False
    for name, make in (("commands.md", command_reference), ("settings-reference.md", settings_reference)):
        path, text = given.docs / name, "\n".join(make(given.program.resolve()))
        if not given.check:
            path.write_text(text, encoding="utf-8")
        elif (old := path.read_text(encoding="utf-8")) != text:
            stale = True
            print(*difflib.unified_diff(old.splitlines(), text.splitlines(), n=0, lineterm=""), sep="\n")
            print(f"{name} is stale; run: python3 scripts/reference.py {given.program}")
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
