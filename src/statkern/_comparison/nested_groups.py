"""Pass `groups` on to the splitters inside an estimator, for nested cross-validation."""

from collections.abc import Iterator
from typing import Any


def cross_validate_with_groups(estimator: Any, X: Any, y: Any, groups: Any, **options: Any) -> Any:
    """Run scikit-learn's ``cross_validate``, which gives each fit the `groups` of its training rows.

    Metadata routing is enabled for the call if an inner splitter cannot be reached without it.
    """
    from sklearn import config_context, get_config
    from sklearn.model_selection import cross_validate

    if groups is None:
        return cross_validate(estimator, X, y, **options)
    splitter_prefixes = set(_find_splitter_prefixes(estimator))
    if not get_config()["enable_metadata_routing"]:
        prefixes = set(_find_fit_prefixes(estimator))
        if splitter_prefixes <= prefixes:
            return cross_validate(estimator, X, y, params={f"{prefix}groups": groups for prefix in prefixes}, **options)
    with config_context(enable_metadata_routing=True):
        # A pipeline does not report the requests of a transformer's splitter, although it routes to it.
        params = {"groups": groups} if splitter_prefixes or _requests_groups(estimator, "fit") else {}
        return cross_validate(estimator, X, y, params=params, **options)


def _find_fit_prefixes(estimator: Any, prefix: str = "") -> Iterator[str]:
    """Yield the parameter prefix, such as ``"step__"``, of each estimator that takes `groups` without routing."""
    from sklearn.feature_selection import RFECV
    from sklearn.model_selection._search import BaseSearchCV
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if isinstance(estimator, Pipeline):
        for name, step in estimator.steps:
            yield from _find_fit_prefixes(step, f"{prefix}{name}__")
    elif isinstance(estimator, (BaseSearchCV, RFECV)):
        splitter = estimator.cv
        # A third-party splitter may use groups without requesting them. scikit-learn's own warn if they ignore them.
        is_third_party = hasattr(splitter, "split") and not type(splitter).__module__.startswith("sklearn.")
        if is_third_party or _requests_groups(splitter, "split"):
            yield prefix
    elif hasattr(estimator, "fit") and has_fit_parameter(estimator, "groups"):
        yield prefix


def _find_splitter_prefixes(estimator: Any) -> Iterator[str]:
    """Yield the parameter prefix of each estimator, at any depth, whose `cv` requests `groups`."""
    for name, value in estimator.get_params(deep=True).items():
        if name.rpartition("__")[2] == "cv" and _requests_groups(value, "split"):
            yield name.removesuffix("cv")


def _requests_groups(consumer: Any, method: str) -> bool:
    from sklearn.utils.metadata_routing import get_routing_for_object

    try:
        return bool(get_routing_for_object(consumer).consumes(method, ["groups"]))
    except NotImplementedError:  # an estimator without routing support, such as AdaBoost
        return False
