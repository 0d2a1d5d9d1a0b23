"""Static analysis of a code cell: its top-level statements, and the global names that they use."""

import ast
import re
import symtable
import threading
from collections.abc import Iterable, Sequence
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
_ASSERTION = re.compile(r"assert\b|expect\(")
_PARSE_LOCK = threading.Lock()


def parse_python(source: str) -> ast.Module:
    """`ast.parse` for worker threads: concurrent calls can raise SystemError in Python 3.11."""
    with _PARSE_LOCK:
        return ast.parse(source)


def split_statements(source: str) -> list[str]:
    """Return the top-level statements as plain Python, or `[source]` if it does not parse."""
    try:
        module = parse_python(TransformerManager().transform_cell(source))
        return [ast.unparse(statement) for statement in module.body]
    except PARSE_ERRORS:
        return [source]


def find_bound_names(source: str, with_imports: bool = True) -> set[str]:
    """Return the global names that `source` assigns, defines or, if `with_imports`, imports."""
    statements = [
        statement
        for statement in split_statements(source)
        if with_imports or not statement.startswith(("import ", "from "))
    ]
    return set().union(*(_analyse_statement(statement)[0] for statement in statements))


def find_free_names(source: str) -> set[str]:
    """Return the global names that `source` reads before it binds them."""
    bound_names, free_names = set[str](), set[str]()
    for statement in split_statements(source):
        new_names, read_names = _analyse_statement(statement)
        free_names |= read_names - bound_names
        bound_names |= new_names
    return free_names


def list_definitions(test: str) -> list[str]:
    """Return the top-level statements of `test`, except its assertions."""
    return [statement for statement in split_statements(test) if not _ASSERTION.match(statement)]


def select_prelude(test: str, earlier_tests: Sequence[str]) -> list[str]:
    """Return the definitions of those `earlier_tests` that `test` depends on."""
    free_names, prelude = find_free_names(test), list[str]()
    for earlier_test in reversed(earlier_tests):
        if free_names & (bound_names := find_bound_names(earlier_test)):
            prelude[:0] = list_definitions(earlier_test)
            free_names = (free_names - bound_names) | find_free_names(earlier_test)
    return prelude


def mentions_any(source: str, names: Iterable[str]) -> bool:
    """Whether one of `names` occurs in `source` as a whole word. `source` need not parse."""
    return not set(re.findall(r"\w+", source)).isdisjoint(names)


@lru_cache(maxsize=4096)  # the same tests are analysed for every student
def _analyse_statement(statement: str) -> tuple[set[str], set[str]]:
    """Return the global names that `statement` binds, and those that it reads."""
    try:
        module = symtable.symtable(statement, "<cell>", "exec")
    except PARSE_ERRORS:
        return set(), set()
    bound_names = {s.get_name() for s in module.get_symbols() if s.is_assigned() or s.is_imported()}
    read_names = _find_global_reads(module)
    if statement.startswith(("for ", "with ")):  # these bind their targets before the body reads
        read_names -= bound_names
    elif augmented_target := re.match(r"(\w+) [-+*/@%&|^<>]+= ", statement):
        read_names.add(augmented_target[1])
    return bound_names, read_names


def _find_global_reads(table: symtable.SymbolTable) -> set[str]:
    names = {s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()}
    return names.union(*map(_find_global_reads, table.get_children()))
