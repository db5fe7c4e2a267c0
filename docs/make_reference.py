"""Write reference.md from the docstrings of the public names: python docs/make_reference.py"""

import inspect
from collections import defaultdict
from pathlib import Path

import bitextkit as bk

PAGE = Path(__file__).with_name("reference.md")
OPENING = """# Reference

Every public name, as `docs/make_reference.py` lists it from the docstrings. `help(bk.NAME)` has the types and a class's
methods, and the [Python API](python.md) has examples.
"""


def _parameters(value):
    if isinstance(value, type) and issubclass(value, Exception):
        return ""
    signature = inspect.signature(value)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    return str(signature.replace(parameters=bare, return_annotation=signature.empty))


def _entry(name):
    value = getattr(bk, name)
    description = " ".join(inspect.getdoc(value).split())
    return f"- **`{name}`**`{_parameters(value)}`: {description}".replace("**``:", "**:")


def reference():
    entries = defaultdict(list)
    for name in sorted(set(bk.__all__) - {"__version__"}):
        _, folder, *_ = getattr(bk, name).__module__.split(".")
        entries[folder].append(_entry(name))
    sections = [f"\n## {folder.capitalize()}\n\n" + "\n".join(entries[folder]) + "\n" for folder in sorted(entries)]
    return OPENING + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
