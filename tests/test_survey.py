import pytest

from verifier.errors import VerifierError
from verifier.train.data.samples import HUMAN, Sample
from verifier.train.data.survey import describe, modelled_generators, require_trainable


def texts(family, count, topics=1000):
    return [Sample(f"text {i}", family, str(i % topics), "toy", "news", "en", None) for i in range(count)]


def test_thirty_texts_an_author_are_enough_and_a_scarce_author_gets_no_model():
    samples = texts(HUMAN, 30) + texts("llama", 30) + texts("rare", 3)
    require_trainable(samples)
    assert modelled_generators(samples) == ["llama"]
    report = describe(samples)
    assert "63 texts on 30 topics: 30 human, 33 machine" in report
    assert "Generators: llama 30, rare 3" in report
    assert report.endswith("no authorial model: rare 3")


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        ([], "no text"),
        (texts(HUMAN, 50), "only human"),
        (texts("llama", 50), "only machine"),
        (texts(HUMAN, 5) + texts("llama", 50), "too few human texts, 5"),
        (texts(HUMAN, 50) + texts("a", 20) + texts("b", 19), "any one generator, 20"),
        (texts(HUMAN, 50, topics=1) + texts("llama", 50), "human texts have too few distinct topics"),
        (texts(HUMAN, 50) + texts("llama", 50, topics=3), "machine texts have too few distinct topics"),
    ],
)
def test_an_untrainable_corpus_is_described_and_refused_with_its_cause(samples, cause):
    assert describe(samples).startswith(f"Found {len(samples)} texts")
    with pytest.raises(VerifierError, match=cause):
        require_trainable(samples)


def test_the_report_stays_short_and_holds_no_control_characters():
    samples = texts("\x1b[2Jevil", 2) + [s for i in range(500) for s in texts(f"model-{i}", 1)]
    report = describe(samples)
    assert "\x1b" not in report
    assert "and 471 more" in report
