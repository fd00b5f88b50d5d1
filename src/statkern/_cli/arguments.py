"""The commands and their options. An option that is not given is absent, so the Python default applies."""

import argparse
import shlex
from contextlib import suppress
from typing import Any, NoReturn

_EPILOG = """\
FILE is CSV, TSV, xlsx, Parquet, Arrow or JSON, compressed or not, or the output
of lm-evaluation-harness, Inspect, trec_eval -q or ir_measures -q; - is standard
input. Several files hold one model each. Exit status: 0 success,
1 --require-better not met, 2 bad input, 3 internal error."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            epilog=_EPILOG,
            **settings,
        )

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"statkern: {message}; see {self.prog} --help\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        import statkern

        print(f"statkern {statkern.__version__}")
        parser.exit()


def _parse_count(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a number such as 10000 or 1e5, got {text!r}") from None
    return int(number) if number.is_integer() else number


def _parse_direction(text: str) -> tuple[str, bool]:
    metric, _, way = text.rpartition("=")
    if not metric or way not in ("higher", "lower"):
        raise argparse.ArgumentTypeError(f"expected METRIC=higher or METRIC=lower, got {text!r}")
    return metric, way == "higher"


def _parse_statistic(text: str) -> str | tuple[str, float]:
    """Return a name, or the class and the argument of a statistic such as ``quantile:0.9``."""
    name, _, number = text.partition(":")
    with suppress(KeyError, ValueError):
        return {"quantile": "Quantile", "trimmed_mean": "TrimmedMean"}[name], float(number)
    if text in ("mean", "median", "var", "std"):
        return text
    raise argparse.ArgumentTypeError(f"expected mean, median, var, std, quantile:0.9 or trimmed_mean:0.1, got {text!r}")


def _option(metavar: str | None, help: str, **settings: Any) -> dict[str, Any]:
    return {"help": help, **settings} | ({"metavar": metavar} if metavar else {})


_SWITCH = argparse.BooleanOptionalAction

# By Python name. The library checks the words that options such as --test take.
OPTIONS = {
    "score": _option("COLUMN", "the scores of a long table; repeat for several metrics", action="append"),
    "model": _option("COLUMN", "the model names of a long table"),
    "unit": _option("COLUMN", "the ids that pair rows: user, topic, data set; repeat for a joint id", action="append"),
    "repeat": _option("COLUMN", "seeds, samples or dates to average over"),
    "independent_repeats": _option(None, "each repeat is an independent draw, as samples are", action="store_true"),
    "paired": _option(None, "--no-paired: each model has its own units, as in an A/B test", action=_SWITCH),
    "cluster": _option("COLUMN", "groups of units that are not independent"),
    "strata": _option("COLUMN", "groups to resample separately"),
    "label": _option("COLUMN", "the true labels", required=True),
    "prediction": _option("COLUMN", "with a file for each model, its predictions; or one a class", action="append"),
    "column": _option("COLUMN", "the values; repeat for several", action="append"),
    "group": _option("COLUMN", "the arm of an A/B test that each row is in"),
    "arms": _option("NAME", "the two arms to compare, if --group has more", action="append"),
    "denominator": _option("COLUMN", "make the mean a ratio of sums, such as clicks over views"),
    "baseline": _option(
        "NAME", "what the others are compared with (default: one named baseline or control, or the first)"
    ),
    "models": _option("NAME", "the models to keep; repeat, or separate with commas", action="append"),
    "metrics": _option("NAME", "such as accuracy, roc_auc or log_loss (default: by the data)", action="append"),
    "pos_label": _option("CLASS", "the positive class (default: 1)"),
    "labels": _option("CLASS", "the classes, in the order of their columns (default: sorted)", action="append"),
    "average": _option("NAME", "over several classes: macro (default), micro or weighted"),
    "threshold": _option("SCORE", "predict the positive class above this (default: the likeliest)", type=float),
    "zero_division": _option("VALUE", "the value of a metric of classes where it is 0/0", type=float),
    "pairs": _option("WHICH", "baseline (default) or all"),
    "higher_is_better": _option(None, "larger scores are better (default: by the name)", action="store_true"),
    "lower_is_better": _option(None, "smaller scores are better", action="store_false", dest="higher_is_better"),
    "direction": _option(
        "METRIC=WAY", "higher or lower, for one of several metrics", action="append", type=_parse_direction
    ),
    "folds": _option("K", "the units are folds of K-fold cross-validation", type=int),
    "test": _option("NAME", "auto (default), paired_t, welch_t, hac_t, wilcoxon, sign, permutation or bootstrap"),
    "posthoc": _option("NAME", "wilcoxon (default) or nemenyi"),
    "statistic": _option(
        "NAME", "mean (default), median, var, std, quantile:Q or trimmed_mean:CUT", type=_parse_statistic
    ),
    "relative": _option(None, "give the gap as a share of the baseline", action="store_true"),
    "method": _option("NAME", "the interval: auto (default), percentile, basic or bca"),
    "alternative": _option("SIDE", "two-sided (default), greater or less"),
    "adjust": _option("NAME", "holm (default), bonferroni, fdr_bh, fdr_by or none"),
    "confidence_level": _option("LEVEL", "default: 0.95", type=float),
    "nan_policy": _option("POLICY", "auto (default) drops up to 5%% of the units, omit any, and raise none"),
    "fill_value": _option("SCORE", "use this for each missing score", type=float),
    "n_resamples": _option("N", "default: 10000", type=_parse_count),
    "rng": _option("SEED", "default: 0", type=int),
    "workers": _option("N", "threads (default: the usable CPUs)", type=int),
    "progress": _option(None, "show a bar (default: on a terminal, after two seconds)", action=_SWITCH),
    "require_better": _option(None, "exit with 1 unless every verdict is better", action="store_true"),
    "format": _option("NAME", "text (default), json, markdown, latex or html"),
    "plot": _option("FILE", "also save a plot, as .png, .svg or .pdf"),
    "plot_kind": _option("NAME", "%(choices)s", choices=["forest", "paired", "critical_difference"]),
    "encoding": _option("NAME", "default: utf-8"),
    "decimal": _option("MARK", "the decimal mark, if the file leaves it open", choices=[".", ","]),
    "header": _option(None, "whether the first row holds names, if that is open", action=_SWITCH),
    "sheet": _option("NAME", "the worksheet, if a workbook has several tables"),
}

_DIRECTION = "higher_is_better lower_is_better direction"
_RESAMPLING = "n_resamples rng workers progress"
# Each command's public function, summary and options.
_COMMANDS = {
    "compare": (
        "compare",
        "is a model better than the baseline, given a score for each unit?",
        {
            "data": f"score model unit baseline models nan_policy fill_value {_DIRECTION}",
            "design": "paired repeat independent_repeats cluster folds",
            "statistics": f"pairs test alternative adjust confidence_level {_RESAMPLING}",
            "output": "format plot plot_kind require_better",
        },
    ),
    "rank": (
        "rank_models",
        "rank many models over many data sets",
        {
            "data": f"score model unit repeat independent_repeats models nan_policy fill_value {_DIRECTION}",
            "statistics": "posthoc adjust confidence_level workers progress",
            "output": "format plot plot_kind",
        },
    ),
    "predictions": (
        "compare_predictions",
        "compare models, given labels and their predictions",
        {
            "data": "label prediction unit cluster baseline models nan_policy fill_value",
            "metrics": f"metrics pos_label labels average threshold zero_division {_DIRECTION}",
            "statistics": f"pairs test alternative adjust confidence_level {_RESAMPLING}",
            "output": "format plot plot_kind require_better",
        },
    ),
    "bootstrap": (
        "bootstrap_table",
        "an interval for one column, or for the gap in an A/B test",
        {
            "data": "column group arms baseline denominator cluster strata nan_policy",
            "statistics": f"statistic relative method alternative confidence_level {_RESAMPLING}",
            "output": "format plot",
        },
    ),
}
_OWN_HELP = {
    ("bootstrap", "nan_policy"): "raise (default), or omit rows with a missing value",
    ("bootstrap", "cluster"): "groups of rows that are not independent, such as users; row if there are none",
    ("bootstrap", "baseline"): "the arm to subtract (default: control, or the first); without --group, a paired column",
    ("bootstrap", "n_resamples"): "default: 10000; inf gives the limit, with no random error",
    ("predictions", "unit"): "the ids that pair the rows of several files",
}


def format_option(name: str, value: object = None) -> str:
    """Format a Python argument as it is typed, with the conventions of `format_argument`."""
    option = "--" + {"y_true": "label", "metric": "metrics"}.get(name, name).replace("_", "-")
    if name == "higher_is_better" and isinstance(value, dict):
        return " ".join(
            format_option("direction", f"{key}={'higher' if way else 'lower'}") for key, way in value.items()
        )
    if value is False:
        return "--lower-is-better" if name == "higher_is_better" else f"--no-{option[2:]}"
    if value is None or value is True or value is ...:
        return option
    return f"{option} {shlex.quote(','.join(map(str, value)) if isinstance(value, list) else str(value))}"


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="statkern", description="Is model B really better than model A?")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", title="commands")
    for name, (function, summary, groups) in _COMMANDS.items():
        one_file = name == "bootstrap"
        usage = f"statkern {name} {'FILE' if one_file else 'FILE...'} [options]"
        command = commands.add_parser(name, prog=f"statkern {name}", help=summary, description=summary, usage=usage)
        command.set_defaults(function=function)
        command.add_argument("files", nargs=1 if one_file else "+", metavar="FILE", help=argparse.SUPPRESS)
        for title, options in (groups | {"reading": "encoding decimal header sheet"}).items():
            group = command.add_argument_group(title)
            for option in options.split():
                settings: dict[str, Any] = OPTIONS[option] | {
                    "help": _OWN_HELP.get((name, option), OPTIONS[option]["help"])
                }
                group.add_argument(format_option(option), **settings)
    return parser
