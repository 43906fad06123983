"""Labels from file names."""

import re
from pathlib import Path

from ..errors import RfseiError, SettingError


class NamePattern:
    """Such as `{emitter}_day{day}_*`. It matches a file's name less its suffix, and its folders if it has slashes."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        pieces = re.split(r"\{([A-Za-z_][A-Za-z0-9_]*)\}", pattern)
        self.columns = pieces[1::2]
        if not self.columns or len(set(self.columns)) < len(self.columns):
            raise SettingError(f"--names is {pattern!r}, but must name each column once, such as '{{emitter}}_*'")
        pieces[::2] = (re.escape(text).replace(r"\*", "[^/]*") for text in pieces[::2])
        pieces[1::2] = (f"(?P<{name}>[^/]+?)" for name in self.columns)
        self._expression = re.compile("".join(pieces))

    def read(self, path: Path) -> dict[str, str]:
        tail = path.absolute().parts[-1 - self._pattern.count("/") :]
        name = "/".join(tail)
        if not (
            found := self._expression.fullmatch(name.removesuffix(path.suffix)) or self._expression.fullmatch(name)
        ):
            raise RfseiError(f"{path}: its name does not match --names {self._pattern!r}. Use * for what varies.")
        return {column: text.strip() for column, text in found.groupdict().items()}
