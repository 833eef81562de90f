"""Logistic regression over named signals."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# A weight may only point the way that its signal's meaning does; one that would not is held at zero. That keeps
# the explanations true, and the weights from fitting accidents of the data. Unlisted signals count for a thing.
AGAINST = {
    *("days_apart", "days_since", "rival_products", "same_site", "crowded_words", "crowded_names"),
    *("like_major_news", "like_harmless_news", "told_as_done", "smaller_size", "fresh_reports"),
    *(
        "other_names",
        "rival_topic",
        "narrowing_missed",
        "after_previews",
        "other_topic",
        "like_guides",
        "like_plugs",
        "like_routine_news",
    ),
    *("contradicted", "much_missing", "words_inserted", "ending_missing"),
    *("added_to_a_copy", "adds_cause", "adds_all"),
    *("drops_negation", "drops_plan", "drops_speaker"),
    *("depth", "told_before", "title_of_opinion", "too_short", "flaws", "leans_back"),
    *("comments", "opens_in_the_past", "gives_background"),
    *("headline_of_opinion", "headline_shouts", "headline_guesses", "headline_in_parts"),
    *("by_the_party_alone", "market_talk", "too_long", "praises", "in_traditional"),
    *("no_subject_shared", "rival_subjects", "contrasted_titles", "has_own_topic", "offers_more"),
    *(
        "tells_progress",
        "many_kinds_differ",
        "many_new_of_kind",
        "another_is_announced",
        "many_facts_unannounced",
        "many_old_of_kind",
    ),
    *("paying_differs", "signing_up_differs", "ending_differs", "range_differs", "onset_differs"),
    *("new_subject_words", "subject_of_own_topic", "clause_of_own_topic"),
    *("rival_clauses", "sibling_clauses", "another_fits_better", "far_apart"),
}
EITHER_WAY = {
    "base",
    "covered",
    "is_name",
    "many_examples",
    "opinion_wording",
    "translated",
    "in_chinese",
    "in_order",
    "long_report",
    "by_the_party",
    *("is_amount", "is_place", "is_time"),
}


@dataclass
class Table:
    """Labelled rows. The first signal is the constant one."""

    names: list[str]
    signals: Floats
    labels: Floats
    # How much each row counts.
    shares: Floats
    # Rows of one group are left out of the fitting together.
    groups: NDArray[Any]

    def rows(self, places: NDArray[Any]) -> Table:
        columns = (self.signals, self.labels, self.shares, self.groups)
        return Table(self.names, *(column[places] for column in columns))

    def fit(self, penalty: float, rows: Flags | None = None) -> Floats:
        """The penalty holds the weights small, so that they carry over to other data."""
        shares = self.shares if rows is None else self.shares * rows
        signs = np.array([0 if name in EITHER_WAY else -1 if name in AGAINST else 1 for name in self.names])
        weights, free = np.zeros(len(signs)), np.ones(len(signs), dtype=bool)
        while True:
            weights[free] = newton(self.signals[:, free], self.labels, shares / shares.sum(), penalty)
            wrong = weights * signs * self.signals.std(axis=0)
            if wrong.min() >= 0:
                return weights
            weights[wrong.argmin()], free[wrong.argmin()] = 0, False

    def held_out(self, penalty: float, folds: int = 5) -> Floats:
        """Each row's chance, by weights that were fitted without its group."""
        fold = np.unique(self.groups, return_inverse=True)[1] % folds
        chances = np.zeros(len(self.labels))
        for left_out in range(folds):
            rows = fold == left_out
            chances[rows] = chance(self.signals[rows] @ self.fit(penalty, ~rows))
        return chances


def chance(log_odds: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-np.clip(log_odds, -40, 40)))
    return chances


def newton(signals: Floats, labels: Floats, shares: Floats, penalty: float) -> Floats:
    weights = np.zeros(signals.shape[1])
    penalties = np.diag([1e-9] + [penalty] * (len(weights) - 1))
    for _ in range(40):
        chances = chance(signals @ weights)
        slope = signals.T @ (shares * (chances - labels)) + penalties @ weights
        curve = (signals.T * (shares * chances * (1 - chances))) @ signals + penalties
        step = np.linalg.solve(curve, slope)
        weights -= step
        if np.abs(step).max() < 1e-3:
            break
    return weights


def average_precision(labels: Floats, shares: Floats, chances: Floats) -> float:
    order = np.argsort(-chances)
    right = (labels * shares)[order]
    return float((right * right.cumsum() / shares[order].cumsum()).sum() / right.sum())


def summary(table: Table, chances: Floats, least: float = 0.5) -> str:
    """Each row counts by its share."""
    taken, right = chances >= least, table.labels * table.shares
    precision = right[taken].sum() / max(1e-9, table.shares[taken].sum())
    recall = right[taken].sum() / right.sum()
    area = average_precision(table.labels, table.shares, chances)
    return f"average precision {area:.2f}; from {least}: precision {precision:.2f}, recall {recall:.2f}"
