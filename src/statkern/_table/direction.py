"""Whether higher or lower is better for a metric. A name that is not known is an error, never a guess."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from statkern._core.errors import InputError, InputTypeError, format_argument, format_list, request_argument
from statkern._table.column_names import split_words, tokenize_name
from statkern._table.table import match_name

type Direction = bool | Mapping[str, bool] | None

# Terms are written without separators. A technical term keeps its meaning after any word, as in "churn_auc".
_TECHNICAL_GAINS = split_words(
    "accuracy acc precision recall f1 fscore fmeasure fbeta auc auroc auprc aucpr aupr averageprecision mrr ndcg dcg "
    "mcc bleu sacrebleu rouge rougel rougelsum meteor chrf bertscore bleurt cider exactmatch iou miou psnr ssim r2"
)
_GAINS = _TECHNICAL_GAINS | split_words(
    "ap map gmmap infap bpref rbp rprec reciprank reciprocalrank rr iprec iprecatrecall relativep setp setf numrelret "
    "11ptavg hit hits hitrate hr success successes correct correctness right solved resolved pass passed passrate win "
    "wins em match sensitivity specificity tpr tnr ppv npv kappa cohenkappa matthewscorrcoef jaccard dice pearson "
    "spearman kendall correlation rsquared explainedvariance cindex concordance gini silhouette ari nmi comet spice "
    "pesq stoi snr sdr sisdr mos elo loglikelihood loglik likelihood elbo reward return returns revenue profit sales "
    "gmv arpu ltv conversion conversions converted ctr cvr clickthrough click clicks purchase purchases orders "
    "retention retained engagement satisfaction rating throughput qps tokenspersecond speedup sharpe relevance "
    "faithfulness helpfulness quality"
)
_TECHNICAL_COSTS = split_words(
    "logloss nll crossentropy perplexity ppl bpb bpc bitsperbyte bitspercharacter bitsperchar bitsperdim mse rmse "
    "nrmse rmsle msle mae medae mape smape wmape wape mase rmsse squarederror absoluteerror percentageerror "
    "squaredlogerror errorrate brier ece calibrationerror crps wer cer eer fpr fnr fid lpips latency"
)
_COSTS = _TECHNICAL_COSTS | split_words(
    "loss losses valloss error errors ter kid regret cost costs runtime time duration fittime scoretime elapsed delay "
    "memory deviance kl kldivergence editdistance hammingloss hingeloss pinballloss zerooneloss misclassification "
    "falsepositive falsepositives falsenegative falsenegatives falsealarm falsealarms fdr miss misses failure failures "
    "churn churned bounce crash crashes toxicity hallucination hallucinations unj rbpresid"
)
_GENERIC_WORDS = split_words(
    "score scores value values result results metric metrics column train training val valid validation dev eval "
    "evaluation test holdout cv oof mean avg average median best final total overall"
)
# Words that leave the direction of a term unchanged.
_QUALIFIERS = _GENERIC_WORDS | split_words(
    "max min macro micro weighted balanced binary root norm normalized normalised top at k p cut rate pct percent ms s "
    "sec secs seconds mb gb usd per user query episode episodic session cumulative is word byte token strict loose "
    "flexible extract match none prompt inst level roc pr wall inference peak"
)
# Words that reverse a term or turn it into another quantity.
_MODIFIERS = split_words(
    "reduction drop decrease decline degradation gap diff difference delta change improvement gain saving savings lost "
    "inverse inv minus not non no std sd stderr var variance rank regret"
)
_COST_HINTS = _COSTS | split_words("err entropy distance divergence penalty risk seconds secs ms false")
_HIDDEN_COST = re.compile(r"(?!gloss|terror)\w*(loss|error|mse|mae|mape|wape|latency)(e?s|p)?")
_MARKS = {True: re.compile(r"[↑⬆]|(higher|larger|bigger)[\W_]*(is[\W_]*|the[\W_]*)?better", re.I)}
_MARKS[False] = re.compile(r"[↓⬇]|(lower|smaller)[\W_]*(is[\W_]*|the[\W_]*)?better", re.I)
_CUTOFF_METRIC = re.compile(r"(p|r)[_@]\d+", re.I)  # precision and recall at a rank
_MAX_TERM_TOKENS = 4


class Directions(NamedTuple):
    """Whether higher is better for each metric, and the metrics for which that is only assumed."""

    higher_is_better: dict[str, bool]
    assumed: tuple[str, ...] = ()


def resolve_directions(
    metrics: Sequence[str], given: Direction, known: Mapping[str, bool], models: Collection[str] = ()
) -> Directions:
    """Return each metric's direction: as `given`, as `known` from its source, or from its name."""
    stated = dict(given) if isinstance(given, Mapping) else {} if given is None else dict.fromkeys(metrics, given)
    if not all(isinstance(value, bool | np.bool_) for value in stated.values()):
        raise InputTypeError(
            f"higher_is_better must be True, False, None or a mapping from metric to either, got {given!r}",
            parameter="higher_is_better",
        )
    explicit = {match_name(name, metrics): bool(value) for name, value in stated.items()}
    if None in explicit:
        unknown = [name for name in stated if match_name(name, metrics) is None]
        cause = f"a direction is given for {format_list(unknown)}, but the metrics are {format_list(metrics)}"
        raise InputError(cause, parameter="higher_is_better")
    directions, assumed = {}, []
    for metric in metrics:
        direction = explicit.get(metric, known.get(metric, infer_direction(metric)))
        if direction is None:
            if not _is_generic_name(metric):
                raise build_direction_error(f"{metric!r:.60} is not a known metric", metric if metrics[1:] else None)
            if models and all(find_cost_words(model) or _MARKS[False].search(model) for model in models):
                raise build_direction_error(f"the models {format_list(models, 3)} are all named like costs")
            assumed.append(metric)
        directions[metric] = direction is not False
    return Directions(directions, tuple(assumed))


def build_direction_error(cause: str, metric: str | None = None) -> InputError:
    """Build the error that asks for a direction; for one of several metrics, if `metric` is given."""
    lower, higher = ({metric: value} if metric else value for value in (False, True))
    advice = f"or {format_argument('higher_is_better', higher)}"
    return request_argument(f"{cause}, so which way is better is unknown", "higher_is_better", advice, lower)


@lru_cache(4096)
def infer_direction(metric: str) -> bool | None:
    """Return whether higher is better, if the name has an explicit mark or is a known metric."""
    if len(marks := [direction for direction, mark in _MARKS.items() if mark.search(metric)]) == 1:
        return marks[0]
    if _CUTOFF_METRIC.fullmatch(metric.strip()):
        return True
    terms, other_words = _split_terms(metric)
    if not terms or re.match(r"\s*1(00)?\s*[-−]", metric):
        return None
    directions = {term in _GAINS for term, _ in terms}
    if other_words and other_words[0][0] in ("neg", "negative", "d") and other_words[0][1] < terms[0][1]:
        # scikit-learn's neg_mean_squared_error and d2_absolute_error_score. A negative log-likelihood is a cost.
        is_likelihood = "lik" in terms[0][0] and other_words[0][0] == "negative"
        return False if is_likelihood else True if directions == {False} else None
    last_term, last_position = terms[-1]
    if not _MODIFIERS.isdisjoint(word for word, _ in other_words):
        return None
    if last_term in _TECHNICAL_GAINS | _TECHNICAL_COSTS and all(index < last_position for _, index in other_words):
        return last_term in _GAINS
    return directions.pop() if len(directions) == 1 and not other_words else None


def get_metric_term(name: str, *, exact: bool = False) -> str | None:
    """Return the metric that a name contains, or if `exact`, the metric that is all of it but for qualifiers."""
    terms, other_words = _split_terms(name)
    return terms[-1][0] if terms and not (exact and other_words) else None


def find_cost_words(name: str) -> list[str]:
    """Return the words of a name that suggest a cost."""
    words = (*tokenize_name(name), get_metric_term(name) or "")
    return [word for word in words if word in _COST_HINTS or _HIDDEN_COST.fullmatch(word)]


def _is_generic_name(metric: str) -> bool:
    """Return whether a name is like "score", "test_score" or "column1", which says nothing about the quantity."""
    return (
        all(token in _GENERIC_WORDS or token.isdecimal() for token in tokenize_name(metric)) and not metric.isdecimal()
    )


@lru_cache(4096)
def _split_terms(name: str) -> tuple[list[tuple[str, int]], list[tuple[str, int]]]:
    """Return the known terms of a name, longest first at each position, and its words that are not qualifiers."""
    tokens, index = tokenize_name(name), 0
    terms: list[tuple[str, int]] = []
    other_words = []
    while index < len(tokens):
        ends = range(min(index + _MAX_TERM_TOKENS, len(tokens)), index, -1)
        end = next((end for end in ends if (term := "".join(tokens[index:end])) in _GAINS or term in _COSTS), None)
        if end is not None and not (terms and tokens[index] in _QUALIFIERS and end == index + 1):
            terms.append(("".join(tokens[index:end]), index))
        elif tokens[index] not in _QUALIFIERS and not tokens[index].isdecimal():
            other_words.append((tokens[index], index))
        index = end or index + 1
    return terms, other_words
