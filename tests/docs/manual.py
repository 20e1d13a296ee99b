"""Holds the manual to the product.

    manual.py links
    manual.py diagnostics
    manual.py snippets COMMAND_FOLDER COMPILER [FLAGS...]

Each page's blocks run in order, in an empty folder of its own:

    ```sh        runs if it calls lca; a study without --replicates draws two samples
    ```sh long   is skipped
    ```c         is compiled and run if it has a main
    ```text      directly after either: its lines, but for "...", are in the output in that order
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
CALLS_LCA = re.compile(r"(^|[|;&(])\s*(build/)?lca\s", re.MULTILINE)
DIAGNOSTIC = re.compile(
    r'(result_warn : result_note\)|result_warn|result_note|note_models)\([^";{]*"([a-z-]+)",'
)
SHORT_STUDIES = """
lca() {
    [[ $1 != study || $* =~ --(replicates|merge) ]] || set -- "$@" --replicates 2
    command lca "$@"
}
"""


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    titles = (re.sub(r"\]\(.*?\)", "", heading).lower() for heading in headings)
    return {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}


def links(page: Path) -> list[str]:
    text = re.sub(r"`[^`\n]*`|\$\$.*?\$\$", "", prose(page), flags=re.DOTALL)
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if "://" not in link]


def link_faults() -> Iterator[str]:
    for page in PAGES:
        for link in links(page):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.name}: the link {link} leads nowhere"
    listed = links(ROOT / "README.md")
    for page in ROOT.glob("docs/*.md"):
        if f"docs/{page.name}" not in listed:
            yield f"README.md does not list {page.name}"


def diagnostic_faults() -> Iterator[str]:
    """The page lists the library's codes and no others, each with the levels that it can have."""
    given: dict[str, set[str]] = {}
    for source in ROOT.glob("lib/**/*.c"):
        for call, code in DIAGNOSTIC.findall(source.read_text(encoding="utf-8")):
            levels = given.setdefault(code, set())
            levels.update(level for level in ("warning", "note") if level[:4] in call)
    page = (ROOT / "docs/diagnostics.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([a-z-]+)` \| ([a-z, ]+) \|", page, re.MULTILINE)
    listed = {code: set(levels.split(", ")) for code, levels in rows}
    for code in sorted(given.keys() | listed.keys()):
        if given.get(code) != listed.get(code):
            yield f"{code}: lib/ has {given.get(code)}, and diagnostics.md {listed.get(code)}"


def run(command: list[str], folder: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", input="")
    if done.returncode != 0:
        raise AssertionError(f"exit status {done.returncode}\n{done.stderr}")
    return done.stdout


def run_block(kind: str, code: str, folder: str, compiler: list[str]) -> str | None:
    if kind == "sh" and CALLS_LCA.search(code):
        return run(["bash", "-euo", "pipefail", "-c", SHORT_STUDIES + code], folder)
    if kind == "c" and "int main(" in code:
        Path(folder, "snippet.c").write_text(code, encoding="utf-8")
        run([compiler[0], "snippet.c", *compiler[1:], "-o", "snippet"], folder)
        return run(["./snippet"], folder)
    return None


def check_quotation(quoted: str, output: str) -> None:
    remaining = iter(output.splitlines())
    for line in quoted.splitlines():
        if line not in ("", "...") and line not in remaining:
            raise AssertionError(f"the output lacks the line\n{line}\nIt is:\n{output}")


def page_faults(page: Path, command_folder: str, compiler: list[str]) -> Iterator[str]:
    text = page.read_text(encoding="utf-8")
    output, end = None, 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "build").mkdir()
        Path(folder, "build/lca").symlink_to(Path(command_folder, "lca"))
        for block in FENCE.finditer(text):
            kind, code = block.groups()
            line = text.count("\n", 0, block.start()) + 1
            try:
                if kind == "text" and output is not None and text[end : block.start()].isspace():
                    check_quotation(code, output)
                output, end = run_block(kind, code, folder, compiler), block.end()
            except AssertionError as fault:
                yield f"{page.name}:{line}: {fault}"
                return
            if output is not None:
                print(f"ran {page.name}:{line}")


def snippet_faults(command_folder: str, *compiler: str) -> Iterator[str]:
    os.environ["PATH"] = command_folder + os.pathsep + os.environ["PATH"]
    for page in PAGES:
        yield from page_faults(page, command_folder, list(compiler))


if __name__ == "__main__":
    checks: dict[str, Callable[..., Iterator[str]]] = {
        "links": link_faults,
        "diagnostics": diagnostic_faults,
        "snippets": snippet_faults,
    }
    sys.exit("\n".join(checks[sys.argv[1]](*sys.argv[2:])) or None)
