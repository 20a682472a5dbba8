"""Choosing a track's region rule on validation proteins."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from idrscan.protein import Float64Array
from idrscan.regions import RegionRule, find_regions, find_true_intervals
from idrscan.segments import MIN_DOMAIN_LENGTH
from idrscan.train.recipe import DataSourceConfig, RuleConfig, ValidationConfig
from idrscan.train.validation import TrackScores

_THRESHOLDS = np.arange(1, 200) / 200
# In descending order of preference: very short regions and gaps have no practical use.
_MIN_LENGTHS = (5, 3, 1)
_MAX_GAPS = (5, 3, 0)
_METRIC_TOLERANCE = 0.005

# The parameters of the objective "domains".
_LONG_DOMAIN_LENGTH = 100
_MIN_FALSE_REGION_LENGTH = 10
_DOMAIN_THRESHOLDS = np.arange(1, 50) / 50
_DOMAIN_MIN_LENGTHS = (5, 8, 12)
_DOMAIN_MAX_GAPS = (5, 12, MIN_DOMAIN_LENGTH - 1)
_DOMAIN_METRIC_TOLERANCE = 0.02


class DomainErrors(NamedTuple):
    """The rates of two region errors that affect the design of expression constructs.

    Attributes:
        false_region_rate: Of the proteins with 100 consecutive negative labels, the fraction in
            which at least `_MIN_FALSE_REGION_LENGTH` consecutive ones are in a region.
        short_folded_rate: The fraction of the intervals outside regions that are shorter than
            `MIN_DOMAIN_LENGTH`.
    """

    false_region_rate: float
    short_folded_rate: float


def choose_rule(
    track: str, track_scores: TrackScores, config: ValidationConfig, source: DataSourceConfig
) -> RegionRule:
    """Choose the region rule of `track` on `track_scores`. `source` is its first data source."""
    rule_config = config.rules.get(track, RuleConfig())
    if rule_config.objective == "domains":
        candidates = _list_rules(
            source, rule_config, _DOMAIN_THRESHOLDS, _DOMAIN_MIN_LENGTHS, _DOMAIN_MAX_GAPS
        )
        rules = _select_near_optimal(candidates, track_scores, config, _DOMAIN_METRIC_TOLERANCE)
        return min(rules, key=lambda rule: sum(measure_domain_errors(track_scores, rule)))

    candidates = _list_rules(
        source, RuleConfig(threshold=rule_config.threshold), _THRESHOLDS, [1], [0]
    )
    # The metric is flat and noisy near its maximum, so the median is more stable than the argmax.
    rules = _select_near_optimal(candidates, track_scores, config, _METRIC_TOLERANCE)
    threshold = rules[len(rules) // 2].threshold / source.scale
    min_lengths, max_gaps = (_MIN_LENGTHS, _MAX_GAPS) if config.tidy_regions else ((1,), (0,))
    candidates = _list_rules(source, rule_config, np.array([threshold]), min_lengths, max_gaps)
    return _select_near_optimal(candidates, track_scores, config, _METRIC_TOLERANCE)[0]


def measure_domain_errors(track_scores: TrackScores, rule: RegionRule) -> DomainErrors:
    """Apply `rule` to `track_scores`, and return the rates of its `DomainErrors`."""
    scores, labels, offsets, label_threshold = track_scores
    is_predicted = find_regions(scores * rule.scale, offsets, rule).to_mask(len(scores))
    domains = find_regions(
        (labels < label_threshold).astype(np.float32),
        offsets,
        RegionRule(0.5, min_length=_LONG_DOMAIN_LENGTH),
    )
    is_false = is_predicted & domains.to_mask(len(scores))
    protein_index, start, stop = find_true_intervals(is_false, offsets)
    false_count = len(set(protein_index[stop - start >= _MIN_FALSE_REGION_LENGTH]))
    _, start, stop = find_true_intervals(~is_predicted, offsets)
    short_count = int(np.count_nonzero(stop - start < MIN_DOMAIN_LENGTH))
    return DomainErrors(
        false_region_rate=false_count / max(1, len(set(domains.protein_index))),
        short_folded_rate=short_count / max(1, len(start)),
    )


def _list_rules(
    source: DataSourceConfig,
    config: RuleConfig,
    thresholds: Float64Array,
    min_lengths: Sequence[int],
    max_gaps: Sequence[int],
) -> list[RegionRule]:
    """Return a rule for each combination of `thresholds`, `min_lengths` and `max_gaps`.

    `source.threshold` and the values in `config` replace their candidates, if set.
    """
    if config.threshold is not None:
        thresholds = np.array([config.threshold])
    scaled_thresholds = (thresholds * source.scale).round(3).tolist()
    combinations = product(
        [source.threshold] if source.threshold else scaled_thresholds,
        min_lengths if config.min_length is None else [config.min_length],
        max_gaps if config.max_gap is None else [config.max_gap],
    )
    rules = []
    for threshold, min_length, max_gap in combinations:
        rules.append(RegionRule(threshold, min_length, max_gap, source.scale))
    return rules


def _select_near_optimal(
    rules: Sequence[RegionRule],
    track_scores: TrackScores,
    config: ValidationConfig,
    tolerance: float,
) -> list[RegionRule]:
    """Return the `rules` whose `config.metric` is within `tolerance` of the best, in order."""
    values = np.nan_to_num([track_scores.compute_metrics(rule)[config.metric] for rule in rules])
    indices = np.flatnonzero(values >= values.max() - tolerance)
    return [rules[index] for index in indices.tolist()]
