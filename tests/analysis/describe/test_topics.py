import json
import pickle

import numpy as np
import pandas as pd
import pytest
from samples import blobs
from scipy.spatial.distance import cdist

import clustergrade as cg

QUICK = {"k": 3, "algorithms": ["kmeans"], "by": "silhouette"}
WORDS = np.array(["Refund my parcel", "PASSWORD, my login!", "my café's Wi-Fi"])


def test_exemplars_are_the_most_central_rows_by_their_index():
    values, labels = blobs((30, 20, 2))
    values[0, 0], labels[1] = np.nan, -1
    frame = pd.DataFrame(values, [f"u{row}@mail.org" for row in range(52)], ["a", "b"])
    result = cg.grade(frame, labels)
    for code, exemplars in result.clusters["exemplars"].items():
        own = frame[labels == code].dropna()
        central = cdist(own, own).sum(axis=1).argsort(kind="stable")[:5]
        assert exemplars == own.index[central].tolist()
    places = result.to_dict()["clusters"][0]["exemplars"]
    assert frame.index[places].tolist() == result.clusters["exemplars"][0]
    assert "keywords" not in result.clusters


def test_keywords_set_a_cluster_apart_and_name_an_embeddings_segments():
    values, labels = blobs(columns=20)
    found = cg.find(values, text=WORDS[labels].tolist(), **QUICK)
    words = [["parcel", "refund"], ["login", "password"], ["café's", "fi", "wi"]]
    assert found.segments["keywords"].tolist() == words
    assert found.segments["name"].tolist() == [", ".join(each) for each in words]
    assert [each["keywords"] for each in found.to_dict()["clusters"]] == words


def test_personal_values_and_other_columns_are_never_quoted():
    values, labels = blobs((60, 40, 20, 3))
    texts = np.append(WORDS, "secretive refund")[labels].astype(object)
    texts[labels == 0] += " <b>now</b>"
    texts[labels == 1] += " ann@mail.org 0171 5550123 https://intra.example/hr"
    texts[60:63] += " Zebedee"
    frame = pd.DataFrame(values, columns=["a", "b"]).assign(body=texts)
    result = cg.grade(
        frame.assign(note=[f"private{row}" for row in range(123)]), labels, text="body"
    )
    page, everything = result.to_html(), result.to_text(everything=True)
    assert "“Refund my parcel &lt;b&gt;now&lt;/b&gt;”" in page
    assert "“my café's Wi-Fi”" in everything
    assert result.clusters["keywords"][1] == ["login", "password"]
    said = page + everything + json.dumps(result.to_dict()) + str(pickle.dumps(result))
    for value in ("mail.org", "5550123", "intra.", "ebedee", "secretive", "private"):
        assert value not in said


def test_text_without_shared_words_gives_no_keywords():
    values, labels = blobs()
    result = cg.grade(values, labels, text=[None, "", "12"] * 40)
    assert result.clusters["keywords"].tolist() == [[], [], []]


@pytest.mark.parametrize(
    ("names", "described"),
    [
        (None, False),
        ([f"dim_{j}" for j in range(40)], False),
        ([f"hour {j}" for j in range(24)], True),
        ([f"CD{3 * j}" for j in range(40)], True),
    ],
)
def test_only_columns_with_a_meaning_become_traits(names, described):
    values, _ = blobs(columns=len(names or range(20)))
    found = cg.find(pd.DataFrame(values, columns=names) if names else values, **QUICK)
    assert found.segments["traits"].any() == described
    assert ("high" in " ".join(found.segments["name"])) == described
    assert described or "near the average" not in found.to_text(everything=True)
