"""Every relative link of the manual leads to a file, and to a heading in it."""

import re
import unittest
from collections import Counter
from urllib.parse import unquote

from manual import PAGES, ROOT, made_up_page, read_page


def anchors(page):
    """As GitHub makes them: a heading that comes again gets a number."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", page.prose(), re.MULTILINE):
        words = re.sub(r"\]\(.*?\)", "", heading)
        anchor = re.sub(r"[^\w\- ]", "", words.strip().lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def relative_links(page):
    prose = re.sub(r"`[^`]*`", "", page.prose())
    found = re.findall(r'(?:\]\(|^\[[^\]]+\]: +|\b(?:src|srcset|href)=")([^)"\s]+)', prose, re.M)
    return [link for link in found if not re.match(r"[a-z]+:", link)]


def resolves(page, link):
    name, _, anchor = unquote(link).partition("#")
    if not name:
        return anchor in anchors(page)
    path = (page.path.parent / name).resolve()
    if not path.is_relative_to(ROOT) or not path.exists():
        return False
    return not anchor or (path.suffix == ".md" and anchor in anchors(read_page(path)))


def dead_links(page):
    return [link for link in relative_links(page) if not resolves(page, link)]


class Links(unittest.TestCase):
    def test_every_link_resolves(self):
        self.assertGreater(sum(len(relative_links(page)) for page in PAGES), 100)
        self.assertEqual([f"{p.path.name}: {link}" for p in PAGES for link in dead_links(p)], [])

    def test_dead_links_are_found(self):
        sound = ["cache.md", "cache.md#the-finisher", "#the-kilns-top", "../include/kiln/kiln.h"]
        dead = ["cash.md", "cache.md#the-end", "#the-finisher", "#in-a-block", "../..", "no.png"]
        text = "# The `kiln`'s top\n```\n# In a block\n```\n"
        text += "".join(f"[`text`]({link})\n" for link in sound + dead)
        self.assertEqual(dead_links(made_up_page(text)), dead)


if __name__ == "__main__":
    unittest.main()
