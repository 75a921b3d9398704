"""What a cluster is about: its most typical rows and, given their text, its words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustergrade.analysis.describe.cluster_stats import ByRow
from clustergrade.inputs.text.privacy import LEAST_DESCRIBED, LEAST_SHARING, is_personal
from clustergrade.utils.typing import Integers

EXEMPLARS, MOST_KEYWORDS, MOST_QUOTES = 5, 6, 3
# So many rows of a cluster give a word's share to a few points, and so much of a text its topic.
_ROWS_READ, _CHARACTERS_READ = 500, 2000
# A keyword is in this share of its cluster's rows, and this many times as common as elsewhere.
_LEAST_SHARE, _LEAST_RATIO = 0.05, 2.0
# "the" and "what" say little. But English lists also hold "bill", "top" and "interest".
_STOP_WORD_WEIGHT = 0.25
# Whatever holds a digit, and e-mail addresses, handles, web addresses and folders.
_NO_WORD = r"\S*(?:[@\pN\\]|\w\.\w\w+\b|/\S*/)\S*"
_BETWEEN_WORDS = r"^['’]+|['’]+$|['’]*[^\pL\pM'’][^\pL\pM]*"


class Topic(NamedTuple):
    keywords: list[str]
    quotes: list[str]  # the text of its exemplars


def exemplars(sheet: ByRow) -> list[list[int]]:
    """By code, the rows with the least mean distance to the rest of their cluster, in order."""
    found: list[list[int]] = [[] for _ in sheet.sizes]
    left = np.where(sheet.codes < 0, np.inf, np.nan_to_num(sheet.silhouettes.own))
    # A few passes over many rows take less time than sorting them.
    for _ in range(EXEMPLARS):
        least = np.full(len(found) + 1, np.finfo(left.dtype).max)
        np.minimum.at(least, sheet.codes, left)
        tied = np.flatnonzero(left == least[sheet.codes])
        codes, first = np.unique(sheet.codes[tied], return_index=True)
        left[tied[first]] = np.inf
        for code, row in zip(codes.tolist(), tied[first].tolist(), strict=True):
            found[code].append(row)
    return found


def topics(
    texts: "pa.Array | pa.ChunkedArray", sheet: ByRow, typical: Sequence[list[int]], seed: int
) -> list[Topic]:
    """By code. Nothing is said of a cluster of very few rows: it would be about those people."""
    quoted = iter(_read(texts, np.concatenate(typical)).to_pylist())
    found = []
    for size, words, rows in zip(sheet.sizes, _keywords(texts, sheet, seed), typical, strict=True):
        said = dict.fromkeys(" ".join(next(quoted).split()) for _ in rows)
        quotes = [text for text in said if text and not is_personal("", [text, *text.split()])]
        found.append(
            Topic(words, quotes[:MOST_QUOTES]) if size >= LEAST_DESCRIBED else Topic([], [])
        )
    return found


def _read(texts: "pa.Array | pa.ChunkedArray", rows: Integers) -> "pa.Array | pa.ChunkedArray":
    return pc.utf8_slice_codeunits(texts.take(rows), 0, _CHARACTERS_READ)


def _keywords(texts: "pa.Array | pa.ChunkedArray", sheet: ByRow, seed: int) -> list[list[str]]:
    """Words rank by p log(p / q), where p of the cluster's rows have them and q of the others."""
    from scipy.sparse import csr_array
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    groups = sheet.codes + 1  # noise is among the others
    sizes = np.bincount(groups)
    lots = np.random.default_rng(seed).random(len(groups))
    rows = np.flatnonzero(lots * sizes[groups] < _ROWS_READ)
    plain = pc.utf8_lower(pc.replace_substring_regex(_read(texts, rows), _NO_WORD, " "))
    plain = pc.replace_substring_regex(plain, _BETWEEN_WORDS, " ")
    counter = CountVectorizer(analyzer=str.split, binary=True, min_df=LEAST_SHARING)
    try:
        has = counter.fit_transform(plain.to_pylist())
    except ValueError:  # no word is in so many rows
        return [[] for _ in sheet.sizes]
    words = counter.get_feature_names_out()
    weights = np.array([_STOP_WORD_WEIGHT if word in ENGLISH_STOP_WORDS else 1 for word in words])
    members = csr_array((np.ones(len(rows)), (groups[rows], np.arange(len(rows)))))
    counts, read = csr_array(members @ has), np.bincount(groups[rows])
    overall = (sizes / read.clip(1)) @ counts
    found = []
    for group in range(1, len(sizes)):
        own = counts[[group]]
        at, share = own.indices, own.data / read[group]
        # One row more, so that a word that no other row has is not infinitely telling.
        ratio = share * (len(groups) - sizes[group] + 1) / (overall[at] - share * sizes[group] + 1)
        telling = (share >= _LEAST_SHARE) & (ratio >= _LEAST_RATIO) & (own.data > 1)
        order = np.lexsort((at, -share * np.log(ratio) * weights[at]))
        found.append(words[at[order][telling[order]][:MOST_KEYWORDS]].tolist())
    return found
