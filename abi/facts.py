"""Reads the public interface as facts, each a subject and what is true of it.

Types come from a probe that includes every public header, and not from the libraries' own debug
information, which has private structs in it and lacks the enums that no function mentions.
"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

Fact = tuple[str, str]
Facts = dict[str, str]

FIXED, SIZED, MADE_BY_KILN = "fixed", "begins with its size", "made by Kiln only"

PRIVATE_NAME = re.compile(r".*_")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_corpus(library: Path, *options: str) -> Element:
    return fromstring(output_of("abidw", *options, library))


def library_facts(name: str, corpus: Element) -> Iterator[Fact]:
    yield f"soname {name}", corpus.get("soname", "none")
    for symbol in corpus.iter("elf-symbol"):
        yield f"symbol {symbol.attrib['name']}", name


def function_facts(prototypes: str, headers: Path) -> Iterator[Fact]:
    """From GCC's -aux-info, which names the parameters of definitions only."""
    pattern = r"^/\* (.*):\d+:\w+ \*/ (extern|static) (.*?)(\w+) (\([^*].*?\));(?: /\* \((.*?)\))?"
    for path, linkage, result, name, parameters, names in re.findall(pattern, prototypes, re.M):
        if Path(path).is_relative_to(headers) and not PRIVATE_NAME.fullmatch(name):
            for parameter in re.findall(r"\w+", names):
                parameters = re.sub(rf" ?\b{parameter}(?=[,)])", "", parameters)
            yield f"{'function' if linkage == 'extern' else 'inline'} {name}", result + parameters


def macro_facts(preprocessed: str, headers: Path) -> Iterator[Fact]:
    macros: Facts = {}
    is_public = False
    for line in preprocessed.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            is_public = Path(marker[1]).is_relative_to(headers)
        elif is_public and (definition := re.match(r"#define (\w+)(.*)", line)):
            # Only the spaces between two words stay, so that formatting changes nothing.
            text = " ".join(definition[2].split())
            if definition[2].startswith("("):
                names = re.findall(r"\w+", text[: text.index(")")])
                for place, name in enumerate(names, start=1):
                    text = re.sub(rf"(?<!\.)\b{name}\b", f"_{place}", text)
            macros[definition[1]] = re.sub(r"(?<!\w) | (?!\w)", "", text)
        elif removal := re.match(r"#undef (\w+)", line):
            macros.pop(removal[1], None)
    for name, text in macros.items():
        is_guard = name.endswith("_H") and not text
        if not is_guard and not PRIVATE_NAME.fullmatch(name):
            yield f"macro {name}", "the release's" if name == "KILN_VERSION" else text or "empty"


def structs_made_by_kiln(headers: Path) -> set[str]:
    """Those that the comment just above them calls so."""
    names: set[str] = set()
    for header in headers.rglob("*.h"):
        text = header.read_text()
        for comment in re.finditer(r"/\*((?:(?!\*/).)*)\*/\n(?=typedef struct)", text, re.S):
            words = " ".join(comment[1].replace("*", " ").lower().split())
            if MADE_BY_KILN.lower() in words:
                following = re.findall(r"typedef struct (\w+) \{", text[comment.end() :])
                names.update(following[: 2 if words.startswith("these two") else 1])
    return names


class Types:
    def __init__(self, corpus: Element, headers: Path) -> None:
        self.by_id = {node.attrib["id"]: node for node in corpus.iter() if "id" in node.attrib}
        self.headers = headers
        self.made_by_kiln = structs_made_by_kiln(headers)

    def target(self, node: Element) -> Element:
        return self.by_id[node.attrib["type-id"]]

    def spell(self, node: Element) -> str:
        match node.tag:
            case "pointer-type-def":
                return self.spell(self.target(node)) + " *"
            case "qualified-type-def":
                words = [word for word in ("const", "volatile", "restrict") if node.get(word)]
                return " ".join([self.spell(self.target(node)), *words])
            case "array-type-def":
                lengths = "".join(f"[{part.get('length')}]" for part in node.iter("subrange"))
                return self.spell(self.target(node)) + lengths
            case "function-type":
                *parameters, result = (
                    "..." if part.get("is-variadic") else self.spell(self.target(part))
                    for part in node
                )
                return f"{result} ({', '.join(parameters)})"
            case "class-decl" | "union-decl" | "enum-decl":
                kind = node.tag.removesuffix("-decl").replace("class", "struct")
                return kind if node.get("is-anonymous") else f"{kind} {node.attrib['name']}"
        return node.attrib["name"]

    def spell_field(self, field: Element) -> str:
        """abidw 2.2 reads `const void` as `void`, so the field's own line is asked."""
        spelling = self.spell(self.target(field))
        lines = Path(field.attrib["filepath"]).read_text().splitlines()
        line = lines[int(field.attrib["line"]) - 1]
        is_const = re.search(rf"const void \*[^;]*\b{field.attrib['name']}\b", line)
        return spelling.replace("void *", "void const *") if is_const else spelling

    def fields(self, node: Element, prefix: str, start: int = 0) -> Iterator[Fact]:
        for member in node.findall("data-member"):
            name, kind = prefix + member[0].attrib["name"], self.target(member[0])
            place = start + int(member.get("layout-offset-in-bits", 0))
            yield f"field {name}", f"at {place / 8:g}, {self.spell_field(member[0])}"
            if kind.get("is-anonymous"):
                yield from self.fields(kind, name + ".", place)

    def struct(self, node: Element) -> Iterator[Fact]:
        name = node.attrib["name"]
        fields = dict(self.fields(node, name + "."))
        growth = FIXED
        if fields.get(f"field {name}.struct_size") == "at 0, size_t":
            growth = SIZED
        elif name in self.made_by_kiln:
            growth = MADE_BY_KILN
        yield f"struct {name}", f"{int(node.attrib['size-in-bits']) // 8} bytes, {growth}"
        yield from fields.items()

    def enum(self, node: Element) -> Iterator[Fact]:
        size = int(self.target(node[0]).attrib["size-in-bits"]) // 8
        if not node.get("is-anonymous"):
            yield self.spell(node), f"{size} bytes"
        for item in node.iter("enumerator"):
            yield f"enumerator {item.get('name')}", f"{item.get('value')} in {self.spell(node)}"

    def facts(self) -> Iterator[Fact]:
        public = [
            node
            for node in self.by_id.values()
            if Path(node.get("filepath", "")).is_relative_to(self.headers)
        ]
        for node in sorted(public, key=lambda node: node.attrib["name"]):
            if PRIVATE_NAME.fullmatch(node.attrib["name"]) and not node.get("is-anonymous"):
                continue
            if node.tag == "typedef-decl":
                yield f"typedef {node.attrib['name']}", self.spell(self.target(node))
            elif node.tag == "enum-decl":
                yield from self.enum(node)
            elif not node.get("is-anonymous") and not node.get("is-declaration-only"):
                yield from self.struct(node)


def include_facts(headers: Path) -> Iterator[Fact]:
    """What a program may include, and what it then gets with kiln.h."""
    for header in sorted(headers.glob("*.h")):
        yield f"header {header.name}", "installed"
    for name in re.findall(r"#include <kiln/(.*)>", (headers / "kiln.h").read_text()):
        yield f"include {name}", "in kiln.h"


def header_facts(include: Path, compiler: list[str]) -> Facts:
    headers = include / "kiln"
    with tempfile.TemporaryDirectory() as folder:
        source, probe, prototypes = (Path(folder, name) for name in ("probe.c", "probe.so", "aux"))
        lines = [f"#include <kiln/{header.name}>\n" for header in sorted(headers.glob("*.h"))]
        source.write_text("".join(lines) + "int probe;\n")
        gcc: list[str | Path] = [*compiler, "-std=c11", "-I", include, source]
        debugging = ["-g", "-fno-eliminate-unused-debug-types"]
        output_of(*gcc, *debugging, "-shared", "-aux-info", prototypes, "-o", probe)
        return {
            **dict(include_facts(headers)),
            **dict(sorted(function_facts(prototypes.read_text(), headers))),
            **dict(Types(read_corpus(probe, "--load-all-types"), headers).facts()),
            **dict(sorted(macro_facts(output_of(*gcc, "-E", "-dD"), headers))),
        }
