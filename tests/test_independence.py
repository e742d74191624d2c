"""What tests share lives in tests/support/, so that any test file can be read, moved or deleted alone."""

import ast

from tests.support.paths import CHECKOUT


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module or ''}.{alias.name}" for alias in node.names)


def test_nothing_imports_a_test_module_or_a_conftest():
    files = list((CHECKOUT / "tests").rglob("*.py"))
    private = {path.stem for path in files if path.stem.startswith("test_")} | {"conftest"}
    assert [
        f"{path.relative_to(CHECKOUT)} imports {name}"
        for path in files
        for name in imported_names(path)
        if private.intersection(name.split("."))
    ] == []
