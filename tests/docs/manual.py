"""The manual's pages, split into prose and fenced blocks."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    page: Path
    line: int  # of its first line of text
    language: str
    text: str
    file_name: str | None  # if the paragraph before it ends with one, in backticks, and a colon


@dataclass(frozen=True)
class Page:
    path: Path
    text: str

    def blocks(self):
        for match in FENCED.finditer(self.text):
            before = self.text[: match.start()]
            named = re.search(r"`(\w+\.\w+)`:\n\n\Z", before)
            yield Block(self.path, before.count("\n") + 2, match[1], match[2], named and named[1])

    def prose(self):
        return FENCED.sub("", self.text)


def read_page(path):
    return Page(path, path.read_text(encoding="utf-8"))


def made_up_page(text):
    """For showing that a check can fail."""
    return Page(ROOT / "docs/made-up.md", text)


PAGES = [read_page(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]]
