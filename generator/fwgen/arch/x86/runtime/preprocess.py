"""As much of the C preprocessor as the bundle's .S files need, and their arithmetic."""

import operator
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

NAME = re.compile(r"\b[A-Za-z_]\w*")
_OPERATORS = [  # from the loosest to the tightest
    {"||": lambda a, b: bool(a or b)},
    {"&&": lambda a, b: bool(a and b)},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul},
]


def evaluate(text: str) -> int:
    """An expression in numbers alone."""
    tokens = ["end", *reversed(re.findall(r"\w+|\|\||&&|[=!<>]=|\S", text))]

    def operand(level: int = 0) -> int:
        if level < len(_OPERATORS):
            value = operand(level + 1)
            while tokens[-1] in _OPERATORS[level]:
                value = int(_OPERATORS[level][tokens.pop()](value, operand(level + 1)))
            return value
        token = tokens.pop()
        if token in ("-", "!"):
            return -operand(level) if token == "-" else int(not operand(level))
        return followed_by(")") if token == "(" else int(token.rstrip("uUlL"), 0)

    def followed_by(closer: str) -> int:
        value = operand()
        if tokens.pop() != closer:
            raise ValueError(f"cannot evaluate {text}")
        return value

    return followed_by("end")


class Preprocessor:
    def __init__(self, defined: Mapping[str, int]) -> None:
        # Each macro's parameters, or None, and its body.
        self._macros = {name: (None, str(value)) for name, value in defined.items()}

    def lines(self, path: Path) -> Iterator[str]:
        text = path.read_text("utf-8-sig").replace("\\\n", "")
        # For each open #if: whether its lines count, and whether it is done with.
        conditions = [(True, True)]
        for line in re.sub(r"(?s)/\*.*?\*/", " ", text).splitlines():
            directive = re.fullmatch(r"\s*#\s*(\w+)\s*(.*?)\s*", line)
            word, rest = directive.groups() if directive else ("", line)
            if word in ("if", "ifdef", "ifndef"):
                conditions.append((False, not conditions[-1][0]))
            if word in ("if", "ifdef", "ifndef", "elif", "else"):
                done = conditions[-1][1]
                holds = not done and self._holds(word, rest)
                conditions[-1] = holds, done or holds
            elif word == "endif":
                conditions.pop()
            elif conditions[-1][0]:
                yield from self._obey(word, rest, path.parent)
        if len(conditions) > 1:
            raise ValueError(f"an #if of {path.name} has no end")

    def _obey(self, word: str, rest: str, folder: Path) -> Iterator[str]:
        if not word:
            yield self._expand(rest)
        elif word == "include":
            yield from self.lines(folder / rest.strip('"'))
        elif word == "define":
            name, listed, body = re.fullmatch(r"(\w+)(\(.*?\))?\s*(.*)", rest).groups()
            self._macros[name] = listed and NAME.findall(listed), body
        elif word == "undef":
            self._macros.pop(rest, None)
        else:
            raise ValueError(f"#{word} {rest}")

    def _holds(self, word: str, test: str) -> bool:
        test = {"ifdef": f"defined({test})", "ifndef": f"!defined({test})", "else": "1"}.get(
            word, test
        )
        test = re.sub(r"defined\((\w+)\)", lambda m: str(int(m[1] in self._macros)), test)
        return evaluate(NAME.sub("0", self._expand(test))) != 0

    def _expand(self, text: str, within: tuple[str, ...] = ()) -> str:
        at = 0
        while found := NAME.search(text, at):
            name, at = found[0], found.end()
            if name not in self._macros or name in within:
                continue
            parameters, body = self._macros[name]
            if parameters is not None:
                if not text.startswith("(", at):
                    continue
                arguments, at = _arguments(text, at)
                body = self._filled(body, dict(zip(parameters, arguments, strict=True)), within)
            done = text[: found.start()] + self._expand(body, (*within, name))
            text, at = done + text[at:], len(done)
        return text

    def _filled(self, body: str, given: Mapping[str, str], within: tuple[str, ...]) -> str:
        def replaced(found: re.Match[str]) -> str:
            if "##" in found[0]:
                return "".join(given.get(part, part) for part in re.findall(r"[\w.]+", found[0]))
            return self._expand(given[found[0]], within) if found[0] in given else found[0]

        return re.sub(r"\w+(\s*##\s*\w+)*", replaced, body)


def _arguments(text: str, start: int) -> tuple[list[str], int]:
    """Those in the parentheses at `start`, and where they end."""
    depth, arguments = 0, []
    for at in range(start, len(text)):
        depth += {"(": 1, ")": -1}.get(text[at], 0)
        if depth == 0 or (depth == 1 and text[at] == ","):
            arguments.append(text[start + 1 : at].strip())
            start = at
        if depth == 0:
            return [] if arguments == [""] else arguments, at + 1
    raise ValueError(f"no closing parenthesis in {text}")
