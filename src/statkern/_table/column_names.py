"""What a header suggests about its column. A name only nominates a role: the data have to confirm it."""

import re
from functools import lru_cache


def split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_MODEL_WORDS = split_words(
    "model system method algorithm algo alg classifier clf estimator learner approach variant recommender ranker "
    "policy agent arm config configuration checkpoint architecture framework version"
)
_UNIT_WORDS = split_words(
    "user customer item query topic question prompt example instance document doc passage image sentence dataset task "
    "benchmark problem subject patient participant session episode environment case unit day date week month year"
)
_REPEAT_WORDS = split_words("seed repeat repetition rep replicate trial run sample resample iteration epoch")
_TIME_WORDS = split_words("date datetime time timestamp ds period hour day week month quarter year")
_KEY_WORDS = split_words("id uid qid pid uuid")
_OTHER_IDENTIFIERS = split_words("key name timestamp group cluster")
_SUFFIXES = split_words("id ids idx index no nr num number name key")
_LABEL_NAMES = split_words("label labels truelabel target truth groundtruth y ytrue ytest gold actual")
_INDEX = re.compile(r"|no|nr|idx|index|row|row ?(id|nr|number)|unnamed( \d+)?|level \d+|column ?0+|index level \d+")
_STEP = re.compile(r"((global|train|training|trainer|trainer global|time) ?)?(step|epoch|iter|iteration)s?")
_WEIGHT = re.compile(r"((sample|sampling|row|user|instance|example|survey|importance|class) ?)?(weights?|wt|wgt)")
_HYPERPARAMETER = re.compile(
    r"(h?params?|hp|config) .+|learning ?rate|weight ?decay|batch ?size|hidden (size|dim)|max (depth|length|iter)"
    r"|(n|num) (estimators|layers|heads|epochs|neighbors|params)|warmup (steps|ratio)|dropout rate|temperature|top p"
)
# These are also common names of models: logistic regression, or the variant with dropout.
_POSSIBLE_HYPERPARAMETERS = split_words("lr wd alpha beta gamma lambda eps epsilon dropout momentum")


@lru_cache(4096)
def tokenize_name(name: str) -> tuple[str, ...]:
    """Return the lower-case words and numbers of a name in any style: ``valLoss@10`` gives val, loss, 10."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).casefold()))


@lru_cache(4096)
def normalize_column_name(header: str) -> str:
    """Remove an identifier's suffix or a plural: "user" for ``user_id``, ``userid`` and ``Users``."""
    tokens = tokenize_name(header)
    joined = "".join(tokens[:-1] if len(tokens) > 1 and tokens[-1] in _SUFFIXES else tokens)
    stems = (joined.removesuffix(suffix) for suffix in ("id", "s"))
    return next(
        (stem for stem in stems if stem in _MODEL_WORDS or stem in _UNIT_WORDS or stem in _REPEAT_WORDS), joined
    )


def _join_tokens(header: str) -> str:
    return " ".join(tokenize_name(header))


def is_model_name(header: str) -> bool:
    return normalize_column_name(header) in _MODEL_WORDS


def is_metric_column_name(header: str) -> bool:
    return normalize_column_name(header) in ("metric", "measure")


def is_label_name(header: str) -> bool:
    return normalize_column_name(header) in _LABEL_NAMES


def is_index_name(header: str) -> bool:
    """Return whether a header is one that tools give to their row numbers."""
    return bool(_INDEX.fullmatch(_join_tokens(header)))


def is_step_name(header: str) -> bool:
    return bool(_STEP.fullmatch(_join_tokens(header)))


def is_weight_name(header: str) -> bool:
    return bool(_WEIGHT.fullmatch(_join_tokens(header)))


def is_hyperparameter_name(header: str, *, include_ambiguous: bool) -> bool:
    name = _join_tokens(header)
    return bool(_HYPERPARAMETER.fullmatch(name)) or (include_ambiguous and name in _POSSIBLE_HYPERPARAMETERS)


def is_fold_name(header: str) -> bool:
    """Return whether a header suggests cross-validation folds. A ``dataset_split`` is a part of a data set."""
    tokens = {*tokenize_name(header), normalize_column_name(header).removesuffix("id")}
    is_split = "split" in tokens and tokens.isdisjoint(_UNIT_WORDS | {"data"})
    return is_split or not tokens.isdisjoint({"fold", "folds", "kfold", "cv"})


def is_repeat_name(header: str) -> bool:
    """Return whether a header suggests seeds or samples."""
    stem = normalize_column_name(header)
    return stem in _REPEAT_WORDS or stem == "randomstate" or tokenize_name(header)[-1:] == ("seed",)


def is_seed_name(header: str) -> bool:
    """Return whether a header suggests training runs. A sample or an epoch may be something else."""
    return is_repeat_name(header) and normalize_column_name(header) not in ("sample", "resample", "iteration", "epoch")


def is_time_name(header: str) -> bool:
    return normalize_column_name(header) in _TIME_WORDS or tokenize_name(header)[-1:] in (("date",), ("timestamp",))


def is_key_name(header: str) -> bool:
    """Return whether a header says that the column holds identifiers, as ``query_id`` does."""
    tokens = tokenize_name(header)
    return bool(tokens) and (tokens[-1] in _KEY_WORDS or tokens[-1].removesuffix("id") in _UNIT_WORDS - {tokens[-1]})


@lru_cache(4096)
def is_identifier_name(header: str) -> bool:
    """Return whether a header suggests identifiers of units, repeats or folds."""
    stem = normalize_column_name(header)
    is_named = stem in _UNIT_WORDS or stem in _OTHER_IDENTIFIERS or tokenize_name(header)[-1:] in (("idx",), ("index",))
    return is_named or any(
        test(header) for test in (is_key_name, is_index_name, is_fold_name, is_repeat_name, is_step_name)
    )


@lru_cache(64)
def get_unit_nouns(header: str) -> tuple[str, str]:
    """Return the singular and the plural noun for the units that `header` identifies."""
    noun = "fold" if is_fold_name(header) else normalize_column_name(header)
    if noun not in _UNIT_WORDS | _REPEAT_WORDS | {"fold", "row", "period"}:
        noun = "unit"
    noun = {"dataset": "data set", "doc": "document", "rep": "repeat"}.get(noun, noun)
    return noun, "queries" if noun == "query" else noun + "s"
