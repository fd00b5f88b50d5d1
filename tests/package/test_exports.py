"""The lazy table in `statkern/__init__.py` and the families' own lists name the same things."""

import pkgutil
from importlib import import_module

import pytest

import statkern as stk


@pytest.mark.parametrize("family", stk._FAMILIES)
def test_family_exports_what_the_package_lists(family):
    module = import_module(f"statkern.{family}")
    assert sorted(module.__all__) == sorted(stk._FAMILIES[family].split())
    assert all(getattr(stk, name) is getattr(module, name) for name in module.__all__)


@pytest.mark.parametrize("package", [*stk._FAMILIES, *stk._SUBPACKAGES])
def test_public_names_are_documented_and_hide_no_module(package):
    module = import_module(f"statkern.{package}")
    assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []
    assert not {found.name for found in pkgutil.iter_modules(module.__path__)}.intersection(module.__all__)


def test_each_name_is_listed_once():
    listed = " ".join([*stk._FAMILIES.values(), *stk._SUBPACKAGES]).split()
    assert sorted(listed) == sorted(set(stk.__all__))
    assert set(listed) < set(dir(stk))


def test_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'boostrap'"):
        _ = stk.boostrap
