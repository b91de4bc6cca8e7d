"""Sentence boundaries."""

import sentencex

MIN_WORDS = 6  # of a sentence that MMD-MP reads, as in its paper


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The character range of each sentence that is not blank."""
    spans = (
        (found["start_index"], found["end_index"]) for found in sentencex.get_sentence_boundaries("en", text)
    )
    return [(start, end) for start, end in spans if text[start:end].strip()]


def split_sentences(text: str) -> list[str]:
    """Those of at least `MIN_WORDS` words."""
    sentences = (text[start:end].strip() for start, end in sentence_spans(text))
    return [sentence for sentence in sentences if len(sentence.split()) >= MIN_WORDS]
