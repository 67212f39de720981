"""Each package imports only from the layers before it."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.conftest import ROOT

# Names on one line are peers, which may import each other in one direction.
LAYERS = {
    "gnr_core": [
        "arrays phrases errors files tasks config",
        "kernels",
        "data",
        "outcomes",
        "reading",
        "study",
        "preprocessing",
        "models",
        "search",
        "evidence",
        "prediction annotation",
        "result analysis estimators",
        "reports comparison",
        "execution storage",
        "cli",
    ],
    "gnr_ui": ["server", "widgets", "views"],
}
RANKS = {
    f"{package}.{name}": rank
    for rank, (package, line) in enumerate((p, line) for p in LAYERS for line in LAYERS[p])
    for name in line.split()
}


def imported(source, package):
    """Every name that a module imports, in functions and for type checking too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{home}.{alias.name}" for alias in node.names)


def layer(name):
    return ".".join(name.split(".")[:2])


def goes_upward(module, name):
    if name.partition(".")[0] not in LAYERS or name == "gnr_core.__version__":
        return False
    # What `gnr_core` itself exports comes from all its layers, so only the app may take it.
    return RANKS.get(layer(name), RANKS["gnr_core.cli"] + 0.5) > RANKS[layer(module)]


@pytest.fixture(scope="module")
def imports():
    found = {}
    for package in LAYERS:
        for path in (ROOT / package).rglob("*.py"):
            parts = path.relative_to(ROOT).with_suffix("").parts
            if parts != (package, "__init__"):
                found[".".join(parts)] = set(imported(path.read_bytes(), ".".join(parts[:-1])))
    return found


def test_every_module_is_in_a_layer(imports):
    assert {layer(module) for module in imports} == RANKS.keys()


def test_no_import_goes_upward(imports):
    upward = {
        (module, layer(name))
        for module, names in imports.items()
        for name in names
        if goes_upward(module, name)
    }
    assert upward == set()


def test_peers_do_not_import_each_other_in_a_circle(imports):
    uses = {name: set() for name in RANKS}
    for module, names in imports.items():
        own = layer(module)
        uses[own] |= {layer(name) for name in names if RANKS.get(layer(name)) == RANKS[own]} - {own}
    TopologicalSorter(uses).prepare()  # Raises CycleError.


def test_the_core_never_imports_streamlit(imports):
    users = {
        module
        for module, names in imports.items()
        for name in names
        if name.partition(".")[0] == "streamlit"
    }
    assert {module.partition(".")[0] for module in users} == {"gnr_ui"}


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    from gnr_core.execution.pool import Pool",
        "import gnr_core.storage.journal",
        "from gnr_core import analyse",
        "from ..reports import tables",
        "from gnr_ui.server import session",
    ],
)
def test_every_form_of_an_upward_import_is_seen(source):
    (name,) = imported(source, "gnr_core.search")
    assert goes_upward("gnr_core.search.runs", name)
