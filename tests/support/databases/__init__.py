"""The databases of the conformance suite. Each has a module here, with a subclass of `Database`."""

import importlib
import pkgutil

from support.databases.base import Database


def every_database():
    """The classes, by the name of their module."""
    found = {}
    for entry in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{entry.name}")
        for value in vars(module).values():
            is_own = isinstance(value, type) and value.__module__ == module.__name__
            if is_own and issubclass(value, Database) and value is not Database:
                found[entry.name] = value
    return found
