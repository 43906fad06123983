"""Writing a report's files together."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from ..errors import RfseiError
from ..files import PathLike, atomic_path, exists_error, make_folder


def check_folder(folder: PathLike, names: Iterable[str], *, overwrite: bool) -> None:
    """Raise now, before any long work, if one of these files is in the way."""
    if Path(folder).exists() and not Path(folder).is_dir():
        raise RfseiError(f"{folder}: is not a folder. Give the name of a folder for the report.")
    for path in (Path(folder, name) for name in names):
        if path.exists() and not overwrite:
            raise exists_error(path)


def write_folder(folder: PathLike, contents: Mapping[str, bytes | str], *, overwrite: bool) -> None:
    """Write each file under its relative name. None appears until all are written, and other files are left alone."""
    check_folder(folder, contents, overwrite=overwrite)
    with ExitStack() as drafts:
        for name, content in contents.items():
            path = Path(folder, name)
            make_folder(path.parent)
            draft = drafts.enter_context(atomic_path(path, overwrite=overwrite))
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
