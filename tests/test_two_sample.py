from random import Random
from unittest.mock import ANY

import pytest
import torch
from made_up import GERMAN, PROSE

from verifier import two_sample
from verifier.errors import VerifierError
from verifier.two_sample import Side, compare, usable_sentences


def numeric_kernel(sentences):
    """Here a sentence is a number, written out."""
    points = torch.tensor([float(sentence.text) for sentence in sentences])
    return (-(points[:, None] - points).square()).exp()


def never_called(sentences):
    raise AssertionError("a refusal must come before the model's work")


def collection(random, documents, centre=0.0, longest=5):
    topics = (random.gauss(centre, 1) for _ in range(documents))
    return [[str(random.gauss(topic, 0.3)) for _ in range(random.randint(2, longest))] for topic in topics]


def test_sentences_are_cleaned_and_short_ones_left_out():
    text = "Too short. The **ferry** left the\nharbour before dawn. Nobody on board had slept that night."
    assert usable_sentences(text) == [
        "The ferry left the harbour before dawn.",
        "Nobody on board had slept that night.",
    ]


def test_different_collections_differ():
    a, b = collection(Random(0), 9), collection(Random(1), 14, centre=6)
    result = compare([*a, []], iter(b), numeric_kernel)
    assert (result.differ, result.p_value, result.permuted) == (True, 0.001, "documents")
    assert result.a == Side(10, 1, 9, sum(map(len, a)), ANY)
    assert result.b == Side(14, 0, 14, sum(map(len, b)), ANY)


def test_level_holds_on_clustered_collections_that_are_sampled_down(monkeypatch):
    monkeypatch.setattr(two_sample, "MAX_DOCUMENTS", 8)
    monkeypatch.setattr(two_sample, "MAX_SENTENCES", 39)
    random = Random(0)
    results = [
        compare(collection(random, 5), collection(random, 12), numeric_kernel, level=0.1, seed=seed)
        for seed in range(300)
    ]
    assert 0.05 < sum(result.differ for result in results) / 300 < 0.15
    assert all(result.a.sentences_tested + result.b.sentences_tested <= 39 for result in results)
    assert results[0].b.documents_tested == 8


def test_the_sample_is_seeded_and_drawn_from_the_whole_collection(monkeypatch):
    monkeypatch.setattr(two_sample, "MAX_DOCUMENTS", 20)
    documents, seen = [[str(number)] for number in range(1000)], []

    def recording(sentences):
        seen.append([int(sentence.text) for sentence in sentences])
        return numeric_kernel(sentences)

    for seed in (0, 0, 1):
        compare(documents, documents, recording, seed=seed)
    assert seen[0] == seen[1] != seen[2]
    assert min(seen[0]) < 200 and max(seen[0]) > 800


def test_each_sentence_has_the_language_of_its_document():
    def recording(sentences):
        seen.extend(sentence.language.code for sentence in sentences if sentence.text == "Hm.")
        return torch.eye(len(sentences))

    english, german, seen = [PROSE, "Hm."], [GERMAN, "Hm."], []
    result = compare([english, german] * 2, [english, german, german] * 2, recording)
    assert (result.a.languages, result.b.languages) == ({"en": 2, "de": 2}, {"en": 2, "de": 4})
    assert sorted(seen) == ["de"] * 6 + ["en"] * 4


@pytest.mark.parametrize(
    ("a", "b", "level", "message"),
    [
        ([["1", "2"]] * 3, [["1", "2"]] * 3, 0.05, "below 0.1,.*at least 4 documents"),
        ([["1", "2"]], [["1", "2"]] * 5, 0.05, "1 and 5 usable documents"),
        ([["1", "2"]] * 4, [["1", "2"]] * 4, 0.001, "at least 7 documents"),
        ([["1", "2"] * 50], [["3", "4"] * 50], 0.99, "1 and 1 usable documents"),
        ([[PROSE]] * 5, [[GERMAN]] * 4 + [[PROSE]], 0.05, "A has 5 in en; B has 4 in de, 1 in en"),
        ([["1"]], [[], []], 0.05, "B holds no sentence"),
        ([["1"]], [["1"]], 0.0001, "The level"),
        ([["1"]], [["1"]], float("nan"), "The level"),
    ],
)
def test_a_test_that_could_show_nothing_is_refused(a, b, level, message):
    with pytest.raises(VerifierError, match=message):
        compare(a, b, never_called, level=level)
