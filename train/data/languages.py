"""Sets a corpus's texts in other languages apart, for the multilingual branch."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from verifier.text.language import identify_language

from .samples import Sample

TEXTS_READ_PER_LABEL = 25
MIN_FOREIGN_TOPICS = 30  # of each class


def split_by_language(samples: Sequence[Sample]) -> tuple[str, list[Sample], list[Sample]]:
    """The commonest language, its texts, and the others. Where those are too few, they stay with it.

    A label's language is what its texts read as, so `en`, `EN` and `en-GB` are one.
    """
    labelled: dict[str, list[str]] = defaultdict(list)
    for sample in samples:
        labelled[sample.lang].append(sample.text)
    language_of = {
        label: _commonest(
            [identify_language(text).code for text in texts[:: 1 + len(texts) // TEXTS_READ_PER_LABEL]]
        )
        for label, texts in labelled.items()
    }
    main = _commonest([language_of[sample.lang] for sample in samples])
    foreign = [sample for sample in samples if language_of[sample.lang] != main]
    topics = Counter(is_machine for is_machine, _ in {(s.is_machine, s.topic) for s in foreign})
    if min(topics[False], topics[True]) < MIN_FOREIGN_TOPICS:
        return main, list(samples), []
    return main, [sample for sample in samples if language_of[sample.lang] == main], foreign


def _commonest(languages: Sequence[str]) -> str:
    return Counter(languages).most_common(1)[0][0]
