"""Detecting calls of the library functions that a task forbids. Runs in the student's kernel.

Calls are observed at run time, so aliases, helpers and imported modules need no special case.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from types import FrameType
from typing import Any


class ForbiddenCallError(Exception):
    """The student's code called a forbidden function. The message is the declared import path."""


def wrap_answer(answer: Callable[..., Any]) -> Callable[..., Any]:
    """Give `answer` a student frame, which `auroc = roc_auc_score` would otherwise lack."""

    @wraps(answer)
    def call_answer(*args: Any, **kwargs: Any) -> Any:
        return answer(*args, **kwargs)

    return call_answer


@contextmanager
def forbid_calls(
    import_paths: Sequence[str],
    test_namespace: dict[str, Any],
    is_student_frame: Callable[[FrameType], bool],
) -> Iterator[None]:
    """Raise ForbiddenCallError on exit if student code called anything in `import_paths`.

    The test's own calls are allowed, since a test may use the library as its reference.
    """
    called_paths: list[str] = []

    @cache
    def match_import_path(module_name: str, qualified_name: str) -> str:
        return next((p for p in import_paths if _matches(p, module_name, qualified_name)), "")

    def is_called_by_student(frame: FrameType | None) -> bool:
        while frame and frame.f_globals is not test_namespace:
            if is_student_frame(frame) or frame.f_code.co_qualname.startswith("wrap_answer."):
                return True
            if frame.f_code.co_name == "<module>":  # importing a library is not calling it
                return False
            frame = frame.f_back
        return False

    def record_call(frame: FrameType, event: str, function: Any) -> None:
        if event == "call":
            path = match_import_path(frame.f_globals.get("__name__", ""), frame.f_code.co_qualname)
        elif event == "c_call":
            path = match_import_path(function.__module__ or "", function.__name__)
        else:
            return
        if path and not called_paths and is_called_by_student(frame):
            called_paths.append(path)

    sys.setprofile(record_call if import_paths else None)
    try:
        yield
    finally:
        sys.setprofile(None)
        if called_paths:
            raise ForbiddenCallError(called_paths[0])


def _matches(import_path: str, module_name: str, qualified_name: str) -> bool:
    if f"{module_name}.{qualified_name}.".startswith(f"{import_path}."):
        return True
    # Libraries define functions in private modules, and export them from public ones.
    package, *components = import_path.split(".")
    is_same_package = str(module_name).partition(".")[0] == package
    return is_same_package and bool(components) and components[-1] in qualified_name.split(".")
