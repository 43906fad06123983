"""Writing files so that a failure never leaves half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import RfseiError

PathLike = str | os.PathLike[str]


@contextmanager
def writing_errors(path: PathLike) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a message for the user."""
    try:
        yield
    except OSError as error:
        raise RfseiError(
            f"{path}: cannot be written ({error.strerror or error}). Use a folder that you can write to and has room."
        ) from error


def exists_error(path: PathLike) -> RfseiError:
    return RfseiError(
        f"{path}: already exists. Choose another name, or replace it with --force (in Python, overwrite=True)."
    )


def make_folder(path: PathLike) -> None:
    with writing_errors(path):
        Path(path).mkdir(parents=True, exist_ok=True)


def check_writable(path: PathLike, *, overwrite: bool = True) -> None:
    """Raise now, before any long work, what `atomic_path` would raise after it."""
    with writing_errors(path):
        _create_draft(_checked_target(path, overwrite)).unlink()


@contextmanager
def atomic_path(path: PathLike, *, overwrite: bool = True) -> Iterator[Path]:
    """Give a draft to write, with the same suffix, which takes the place of `path` if the block succeeds.

    A symbolic link is followed, and a file that is replaced keeps its permissions.
    """
    with writing_errors(path):
        target = _checked_target(path, overwrite)
        draft = _create_draft(target)
        try:
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(_checked_target(path, overwrite))
        finally:
            draft.unlink(missing_ok=True)


def write_atomically(path: PathLike, content: bytes | str, *, overwrite: bool = True) -> Path:
    """Write all of `content`, or leave `path` as it was. Text is written as UTF-8."""
    with atomic_path(path, overwrite=overwrite) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(path)


def _checked_target(path: PathLike, overwrite: bool) -> Path:
    target = Path(os.path.realpath(path))
    if not target.exists():
        return target
    if not target.is_file():
        raise RfseiError(f"{path}: is not a regular file. Give the name of a file to write.")
    if not overwrite:
        raise exists_error(path)
    # Renaming would get round the file's own protection, which its owner set for a reason.
    if not os.access(target, os.W_OK) or not target.stat().st_mode & 0o222:
        raise RfseiError(f"{path}: is read-only. Make it writable, or work on a copy.")
    return target


def _create_draft(target: Path) -> Path:
    draft = target.with_name(f".rfsei-{os.urandom(6).hex()}{target.suffix}")
    draft.touch(exist_ok=False)
    return draft
